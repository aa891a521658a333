package otelgate

import (
	"context"
	"fmt"
	"time"

	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/sinksafe/sinksafe"
)

// This file has the gate's events. The span of a call that runs starts in Enter, and ends with its
// Outcome. That of any other starts and ends with its Decision.

// The conventions' words.
const (
	executeTool  = "execute_tool"
	functionTool = "function"
	otherValue   = "_OTHER" // stands for any value outside a bounded set
)

// A runningCall is what Enter leaves in the context for the call's Outcome.
type runningCall struct {
	span    trace.Span
	started time.Time
}

// runningKey differs for each observer, so that two on one gate each end their own span.
type runningKey struct{ *observer }

func (o *observer) observeDecision(ctx context.Context, d sinksafe.Decision) {
	if d.Ruling != sinksafe.RulingAllowed {
		var span trace.Span
		ctx, span = o.startSpan(ctx, d, time.Now())
		if d.Ruling == sinksafe.RulingRefused {
			markFailed(span, d.Code)
		}
		span.End()
	}
	if o.decisions.Enabled(ctx) {
		o.decisions.Add(ctx, 1, metric.WithAttributes(decisionAttributes(d)...))
	}
}

// Enter implements [sinksafe.ContextObserver].
func (o *observer) Enter(ctx context.Context, d sinksafe.Decision) context.Context {
	started := time.Now()
	ctx, span := o.startSpan(ctx, d, started)
	return context.WithValue(ctx, runningKey{o}, runningCall{span, started})
}

func (o *observer) startSpan(ctx context.Context, d sinksafe.Decision, at time.Time) (context.Context, trace.Span) {
	// A sampler sees only the attributes that a span starts with.
	attrs := decisionAttributes(d).
		with(keyOperation, executeTool).
		with(keyToolType, functionTool).
		with(keyCallID, d.ID).
		with(keyConversation, d.Conversation).
		with(keyPrincipal, d.Principal).
		with(keyApprover, d.Approver)
	name := executeTool + " " + toolName(d.GatedCall)
	ctx, span := o.tracer.Start(ctx, name, trace.WithTimestamp(at), trace.WithAttributes(attrs...))

	if d.StoreErr != nil {
		span.SetAttributes(newAttributes().with(keyStoreError, textOf(d.StoreErr))...)
	}
	o.recordPanic(span, d.Panic)
	o.recordValues(span, d.GatedCall, d.Unsafe)
	return ctx, span
}

func (o *observer) observeOutcome(ctx context.Context, outcome sinksafe.Outcome) {
	if outcome.NotRun {
		// Its span has ended. Any in the context is that of an outer call, whose tool uses a gate.
		attrs := newAttributes().with(keyTool, toolName(outcome.GatedCall)).with(keyCallID, outcome.ID)
		trace.SpanFromContext(ctx).AddEvent("sinksafe.withheld", trace.WithAttributes(attrs...))
		return
	}
	call, ok := ctx.Value(runningKey{o}).(runningCall)
	if !ok { // the observer was wrapped in one that does not pass Enter on
		return
	}

	ended := time.Now()
	errorType := errorTypeOf(outcome)
	call.span.SetAttributes(newAttributes().with(keyOutcome, string(outcome.Ending)).with(keyCode, outcome.Code)...)
	if errorType != "" {
		markFailed(call.span, errorType)
	}
	o.recordPanic(call.span, outcome.Panic)
	o.recordValues(call.span, outcome.GatedCall, outcome.Unsafe)
	call.span.End(trace.WithTimestamp(ended))

	if o.durations.Enabled(ctx) {
		attrs := newAttributes().
			with(keyTool, toolName(outcome.GatedCall)).
			with(keyToolType, functionTool).
			with(keyErrorType, errorType)
		o.durations.Record(ctx, ended.Sub(call.started).Seconds(), metric.WithAttributes(attrs...))
	}
}

// decisionAttributes returns those that are few enough for a metric.
func decisionAttributes(d sinksafe.Decision) attributes {
	return newAttributes().
		with(keyTool, toolName(d.GatedCall)).
		with(keyRuling, string(d.Ruling)).
		with(keyRule, d.Rule).
		with(keyCode, d.Code).
		with(keyWould, d.Would)
}

// toolName gives one name to all that a model makes up, since each would be a new time series.
func toolName(call sinksafe.GatedCall) string {
	if call.IsUnknownTool {
		return otherValue
	}
	return call.Tool
}

// errorTypeOf returns the code, or the ending where that says more. It is empty after a success.
func errorTypeOf(outcome sinksafe.Outcome) string {
	switch outcome.Ending {
	case sinksafe.EndingSucceeded, sinksafe.EndingRefused, sinksafe.EndingFailed:
		return outcome.Code
	default:
		return string(outcome.Ending)
	}
}

// markFailed gives the status no description, since an error's text can quote an argument.
func markFailed(span trace.Span, errorType string) {
	span.SetAttributes(newAttributes().with(keyErrorType, errorType)...)
	span.SetStatus(codes.Error, "")
}

// recordPanic counts a stack among the values, since Go prints each function's arguments in it.
func (o *observer) recordPanic(span trace.Span, p *sinksafe.Panic) {
	if p == nil {
		return
	}
	attrs := newAttributes().with(keyPanicType, "panic")
	if o.recordsValues {
		attrs = attrs.with(keyPanicValue, textOf(p.Value)).with(keyPanicStack, string(p.Stack))
	}
	span.AddEvent("exception", trace.WithAttributes(attrs...))
}

// recordValues adds what only [WithUnsafeValues] lets through.
func (o *observer) recordValues(span trace.Span, call sinksafe.GatedCall, detail *sinksafe.UnsafeDetail) {
	if !o.recordsValues {
		return
	}
	attrs := newAttributes()
	if call.IsUnknownTool {
		attrs = attrs.with(keyUnknownTool, call.Tool)
	}
	if detail != nil {
		attrs = attrs.with(keyArguments, detail.Arguments).with(keyReason, textOf(detail.Reason))
	}
	span.SetAttributes(attrs...)
}

// textOf words an error or a panic's value. It goes through fmt, which recovers if the
// application's Error method panics; the span would otherwise never end.
func textOf(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}
