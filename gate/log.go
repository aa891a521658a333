package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/sink"
)

// The most bytes of the model's own text that a record holds.
const (
	maxLoggedName      = 128
	maxLoggedArguments = 4096
)

// An ending is how a call that the gate allowed has ended.
type ending string

const (
	endingSucceeded ending = "succeeded"
	endingRefused   ending = "refused" // by a policy or a sink within the tool
	endingFailed    ending = "failed"
	endingTimedOut  ending = "timed_out"
	endingCancelled ending = "cancelled"
	endingPanicked  ending = "panicked"
	endingWithheld  ending = "withheld" // the model was not given the result
)

func endingOf(err error) ending {
	code := sinksafe.Code(err)
	switch {
	case err == nil:
		return endingSucceeded
	case panicIn(err) != nil:
		return endingPanicked
	case code != "" && code != sinksafe.CodeToolFailed:
		return endingRefused
	case errors.Is(err, context.DeadlineExceeded):
		return endingTimedOut
	case errors.Is(err, context.Canceled):
		return endingCancelled
	}
	return endingFailed
}

// logDecision records whether a call may run.
func (g *Gate) logDecision(ctx context.Context, a *attempt) {
	level, decision, code := slog.LevelInfo, "allowed", sinksafe.Code(a.err)
	if a.err != nil {
		level, decision = slog.LevelWarn, "refused"
	} else if a.pending != nil {
		decision, code = "suspended", sinksafe.CodePending
	}
	panicked := panicIn(cmp.Or(a.err, a.overlooked))
	if panicked != nil {
		level = slog.LevelError
	}
	logger := cmp.Or(g.logger, slog.Default())
	if !logger.Enabled(ctx, level) {
		return
	}

	attrs := callAttrs(a, code)
	if a.verdict.Evidence != nil {
		evidence := slog.AnyValue(a.verdict.Evidence).Resolve() // which recovers from a panic
		attrs = append(attrs, slog.Attr{Key: "evidence", Value: evidence})
	}
	if g.monitor {
		attrs = append(attrs, slog.String("would", cmp.Or(a.would, "allow")))
	}
	if g.logArguments {
		attrs = append(attrs, slog.String("arguments", refuse.Clip(string(a.Arguments), maxLoggedArguments)), slog.Any("reason", a.err))
	} else if a.outage != nil && panicked == nil {
		attrs = append(attrs, slog.Any("store", a.outage))
	}
	attrs = append(attrs, g.panicAttrs(panicked)...)
	logger.LogAttrs(ctx, level, decision, attrs...)
}

// logOutcome records how a call has ended. The tool's error stays out, since it can quote an argument.
func (g *Gate) logOutcome(ctx context.Context, a *attempt, r Result, outcome ending) {
	level := slog.LevelInfo
	panicked := panicIn(r.Err)
	if panicked != nil {
		level = slog.LevelError
	} else if r.IsError {
		level = slog.LevelWarn
	}
	logger := cmp.Or(g.logger, slog.Default())
	if !logger.Enabled(ctx, level) {
		return
	}

	attrs := callAttrs(a, r.Code)
	attrs = append(attrs, slog.String("outcome", string(outcome)))
	if g.logArguments {
		attrs = append(attrs, slog.Any("reason", r.Err))
	}
	attrs = append(attrs, g.panicAttrs(panicked)...)
	logger.LogAttrs(ctx, level, "finished", attrs...)
}

// callAttrs are what every record has.
func callAttrs(a *attempt, code string) []slog.Attr {
	who := cmp.Or(a.conv.c, new(conversation))
	return []slog.Attr{
		slog.String("tool", refuse.Clip(a.Name, maxLoggedName)),
		slog.String("call", refuse.Clip(a.ID, maxLoggedName)),
		slog.String("principal", who.Principal),
		slog.String("conversation", who.Conversation),
		slog.String("rule", a.verdict.Rule),
		slog.String("code", code),
	}
}

// panicIn returns the panic of a check or of a tool that caused err, or nil.
func panicIn(err error) *contain.Panic {
	if p, ok := errors.AsType[*sink.PanicError](err); ok {
		return &contain.Panic{Value: p.Value, Stack: p.Stack}
	}
	p, _ := errors.AsType[*contain.Panic](err)
	return p
}

// panicAttrs gives only the type of a program's own panic value, since that can quote an argument.
func (g *Gate) panicAttrs(p *contain.Panic) []slog.Attr {
	if p == nil {
		return nil
	}
	value := fmt.Sprintf("a value of type %T", p.Value)
	_, fromRuntime := p.Value.(runtime.Error)
	if fromRuntime || g.logArguments {
		value = fmt.Sprint(p.Value)
	}
	return []slog.Attr{slog.String("panic", value), slog.String("stack", string(p.Stack))}
}
