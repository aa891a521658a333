package otelgate

import (
	"context"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/sinksafe/sinksafe"
)

// This file has the events of sinks and screens. They are reported when they are over, and have no
// duration, so each is a count and an event of the span in its context.

func (o *observer) observeEffect(ctx context.Context, effect sinksafe.Effect) {
	attrs := newAttributes().with(keyOp, effect.Op).with(keyErrorType, errorTypeOfEffect(effect))
	if o.effects.Enabled(ctx) {
		o.effects.Add(ctx, 1, metric.WithAttributes(attrs...))
	}

	if o.recordsValues {
		attrs = attrs.with(keySubject, effect.Subject)
		if effect.Rejection != nil {
			attrs = attrs.with(keyReason, effect.Rejection.Error())
		}
	}
	trace.SpanFromContext(ctx).AddEvent("sinksafe.effect", trace.WithAttributes(attrs...))
}

// errorTypeOfEffect is empty after a success.
func errorTypeOfEffect(effect sinksafe.Effect) string {
	switch {
	case effect.Rejection != nil:
		return effect.Rejection.Code
	case effect.Panic != nil:
		return string(sinksafe.EndingPanicked)
	case effect.Failed:
		return string(sinksafe.EndingFailed)
	}
	return ""
}

func (o *observer) observeFinding(ctx context.Context, finding sinksafe.Finding) {
	attrs := newAttributes().with(keyRule, finding.Rule).with(keyAction, finding.Action)
	if o.findings.Enabled(ctx) {
		o.findings.Add(ctx, 1, metric.WithAttributes(attrs...))
	}

	attrs = append(attrs, keyFindingStart.Int(finding.Start), keyFindingEnd.Int(finding.End))
	trace.SpanFromContext(ctx).AddEvent("sinksafe.finding", trace.WithAttributes(attrs...))
}
