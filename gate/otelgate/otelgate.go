// Package otelgate turns the events of a gate, a sink or a screen into OpenTelemetry's spans and
// metrics, by its semantic conventions for generative AI.
//
//	g := gate.Must(policy, tools, gate.WithObserver(otelgate.New()))
//
// Each call is an execute_tool span, and the parent of those that its tool starts. Give the same
// observer to sink.WithObserver and screen.WithObserver for their events. No value from a call's
// arguments is recorded, except by [WithUnsafeValues].
//
// The package links only OpenTelemetry's API. docs/refusals.md lists all that it records.
package otelgate

import (
	"context"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/sinksafe/sinksafe"
)

// scope names this instrumentation to the providers.
const scope = "github.com/sinksafe/sinksafe/gate/otelgate"

// An Option changes what [New] records, or where.
type Option struct{ apply func(*settings) }

type settings struct {
	tracers       trace.TracerProvider
	meters        metric.MeterProvider
	recordsValues bool
}

// WithTracerProvider replaces the global provider of tracers, unless p is nil.
func WithTracerProvider(p trace.TracerProvider) Option {
	return Option{func(s *settings) { s.tracers = p }}
}

// WithMeterProvider replaces the global provider of meters, unless p is nil.
func WithMeterProvider(p metric.MeterProvider) Option {
	return Option{func(s *settings) { s.meters = p }}
}

// WithUnsafeValues adds to spans the texts that can quote a call's arguments: a sink's subject
// and its refusal, a panic's value and stack, and the name of a tool that does not exist. If the
// gate has gate.WithUnsafeArgumentLogging, it also adds the arguments, and why a call was refused
// or failed. No redactor sees these texts. Metrics never get them.
func WithUnsafeValues() Option { return Option{func(s *settings) { s.recordsValues = true }} }

// New returns the observer. It is safe for concurrent use, and any number of gates, sinks and
// screens can share it. The global providers may be set after it is made.
func New(opts ...Option) sinksafe.ContextObserver {
	var s settings
	for _, opt := range opts {
		opt.apply(&s)
	}
	if s.tracers == nil {
		s.tracers = otel.GetTracerProvider()
	}
	if s.meters == nil {
		s.meters = otel.GetMeterProvider()
	}
	return &observer{
		tracer:        s.tracers.Tracer(scope),
		instruments:   newInstruments(s.meters.Meter(scope)),
		recordsValues: s.recordsValues,
	}
}

type observer struct {
	tracer trace.Tracer
	instruments
	recordsValues bool
}

// Observe implements [sinksafe.Observer].
func (o *observer) Observe(ctx context.Context, event sinksafe.Event) {
	switch event := event.(type) {
	case sinksafe.Decision:
		o.observeDecision(ctx, event)
	case sinksafe.Outcome:
		o.observeOutcome(ctx, event)
	case sinksafe.Effect:
		o.observeEffect(ctx, event)
	case sinksafe.Finding:
		o.observeFinding(ctx, event)
	}
}
