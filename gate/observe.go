package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/sink"
)

// The most bytes of the model's own text that an event holds.
const (
	maxReportedName      = 128
	maxReportedArguments = 4096
)

// observeDecision reports whether a call may run, and returns the context for the rest of it.
func (g *Gate) observeDecision(ctx context.Context, d decision) context.Context {
	event := sinksafe.Decision{
		GatedCall: g.identify(d),
		Approver:  d.approval.by.Principal,
		Evidence:  d.verdict.Evidence,
		Panic:     g.reportable(panicIn(cmp.Or(d.refusal, d.waivedRefusal))),
		Unsafe:    g.unsafeDetail(d, d.refusal),
	}
	switch {
	case d.isRefused():
		event.Ruling = sinksafe.RulingRefused
		event.Code = cmp.Or(sinksafe.Code(d.refusal), sinksafe.CodeToolFailed) // a preview can fail as a tool does
	case d.mayRun():
		event.Ruling = sinksafe.RulingAllowed
	default:
		event.Ruling = sinksafe.RulingSuspended
		event.Code = sinksafe.CodePending
	}
	if g.monitor {
		event.Would = cmp.Or(d.waivedCode, "allow")
	}
	if panicIn(d.storeErr) == nil { // a panic's value can quote an argument
		event.StoreErr = d.storeErr
	}
	g.observers.Notify(ctx, event)
	if !d.mayRun() {
		return ctx
	}
	return g.observers.Enter(ctx, event)
}

// observeOutcome reports how a call has ended, unless its decision has said all.
func (g *Gate) observeOutcome(ctx context.Context, d decision, result Result, ending sinksafe.Ending) {
	if !d.mayRun() && ending != sinksafe.EndingWithheld {
		return
	}
	g.observers.Notify(ctx, sinksafe.Outcome{
		GatedCall: g.identify(d),
		Ending:    ending,
		Code:      result.Code,
		NotRun:    !d.mayRun(),
		Panic:     g.reportable(panicIn(result.Err)),
		Unsafe:    g.unsafeDetail(d, result.Err),
	})
}

func (g *Gate) identify(d decision) sinksafe.GatedCall {
	call := sinksafe.GatedCall{
		Tool:          refuse.Clip(d.call.Name, maxReportedName),
		ID:            refuse.Clip(d.call.ID, maxReportedName),
		Rule:          d.verdict.Rule,
		IsUnknownTool: g.byName[d.call.Name] == nil,
	}
	if conv := d.call.conv.c; conv != nil {
		call.Principal = conv.Principal
		call.Conversation = conv.Conversation
	}
	return call
}

// unsafeDetail returns nil, unless the application has asked for arguments in its events.
func (g *Gate) unsafeDetail(d decision, reason error) *sinksafe.UnsafeDetail {
	if !g.reportsArguments {
		return nil
	}
	arguments := refuse.Clip(string(d.call.Arguments), maxReportedArguments)
	return &sinksafe.UnsafeDetail{Arguments: arguments, Reason: reason}
}

// endingOf classifies what a tool returned.
func endingOf(err error) sinksafe.Ending {
	if err == nil {
		return sinksafe.EndingSucceeded
	}
	code := sinksafe.Code(err)
	switch {
	case panicIn(err) != nil:
		return sinksafe.EndingPanicked
	case code != "" && code != sinksafe.CodeToolFailed:
		return sinksafe.EndingRefused
	case errors.Is(err, context.DeadlineExceeded):
		return sinksafe.EndingTimedOut
	case errors.Is(err, context.Canceled):
		return sinksafe.EndingCancelled
	}
	return sinksafe.EndingFailed
}

// panicIn returns the panic of a tool or of a check that caused err, or nil.
func panicIn(err error) *sinksafe.Panic {
	if ofTool, ok := errors.AsType[*sink.PanicError](err); ok {
		return &sinksafe.Panic{Value: ofTool.Value, Stack: ofTool.Stack}
	}
	if ofCheck, ok := errors.AsType[*contain.Panic](err); ok {
		return &sinksafe.Panic{Value: ofCheck.Value, Stack: ofCheck.Stack}
	}
	return nil
}

// reportable gives only the type of a program's own panic value, since that can quote an argument.
func (g *Gate) reportable(p *sinksafe.Panic) *sinksafe.Panic {
	if p == nil {
		return nil
	}
	_, isFromRuntime := p.Value.(runtime.Error)
	if isFromRuntime || g.reportsArguments {
		return &sinksafe.Panic{Value: fmt.Sprint(p.Value), Stack: p.Stack}
	}
	return &sinksafe.Panic{Value: fmt.Sprintf("a value of type %T", p.Value), Stack: p.Stack}
}
