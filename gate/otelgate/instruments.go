package otelgate

import (
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/metric/noop"
)

// instruments are the metrics. Their attributes take only values that the application or the
// library has chosen, so neither a model nor a user can add a time series.
type instruments struct {
	durations metric.Float64Histogram
	decisions metric.Int64Counter
	effects   metric.Int64Counter
	findings  metric.Int64Counter
}

func newInstruments(meter metric.Meter) instruments {
	return instruments{
		durations: newDurations(meter),
		decisions: newCounter(meter, "sinksafe.gate.decisions", "{decision}", "The number of calls that a gate has allowed, refused or suspended."),
		effects:   newCounter(meter, "sinksafe.sink.effects", "{effect}", "The number of uses of a sink."),
		findings:  newCounter(meter, "sinksafe.screen.findings", "{finding}", "The number of matches of a screen's rules."),
	}
}

// newDurations returns the histogram as the conventions define it, buckets included.
func newDurations(meter metric.Meter) metric.Float64Histogram {
	histogram, err := meter.Float64Histogram("gen_ai.execute_tool.duration",
		metric.WithUnit("s"),
		metric.WithDescription("The duration of a single tool execution."),
		metric.WithExplicitBucketBoundaries(0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28, 2.56, 5.12, 10.24, 20.48, 40.96, 81.92),
	)
	if err != nil {
		otel.Handle(err)
	}
	if histogram == nil {
		return noop.Float64Histogram{}
	}
	return histogram
}

func newCounter(meter metric.Meter, name, unit, description string) metric.Int64Counter {
	counter, err := meter.Int64Counter(name, metric.WithUnit(unit), metric.WithDescription(description))
	if err != nil {
		otel.Handle(err)
	}
	if counter == nil {
		return noop.Int64Counter{}
	}
	return counter
}
