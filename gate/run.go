package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/prescreen"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// runAll is the fifth stage. It answers each call of a batch in order, and runs those that may run.
func (g *Gate) runAll(ctx context.Context, b batch) []Result {
	results := make([]Result, len(b))
	for i, d := range b {
		d = heldBackBy(b, d)
		d = g.lastCheck(ctx, d)

		callCtx := g.observeDecision(ctx, d)
		value, err := g.callTool(g.lendRedactor(callCtx), d)
		result, ending := g.present(d, value, err)
		g.observeOutcome(callCtx, d, result, ending)

		results[i] = result
	}
	return results
}

// heldBackBy refuses a call because another of its batch is refused or suspended, if one is.
func heldBackBy(b batch, d decision) decision {
	switch {
	case d.isRefused():
		return d
	case b.hasRefusal():
		return d.refused(refuse.New(sinksafe.CodeBatchRefused, "this call did not run, because another of the same turn was refused"))
	case d.isSuspended():
		return d
	case b.hasSuspension():
		return d.refused(refuse.New(sinksafe.CodeBatchRefused, "this call did not run, because another of the same turn needed approval; send it again if it still applies"))
	}
	return d
}

// lastCheck refuses a call whose grant or request has ended while earlier ones ran, and releases
// what it reserved.
func (g *Gate) lastCheck(ctx context.Context, d decision) decision {
	if !d.mayRun() {
		return d
	}
	err := d.call.conv.c.grant.Check(d.call.tool.permit)
	if err == nil {
		err = checkNotEnded(ctx)
	}
	if err == nil {
		return d
	}
	d.storeErr = g.release(ctx, d)
	return d.refused(err)
}

// callTool is the one place where the gate calls a tool. For a call that may not run, it returns why.
func (g *Gate) callTool(ctx context.Context, d decision) (any, error) {
	if d.isRefused() {
		return nil, d.refusal
	}
	if !d.mayRun() {
		return nil, refuse.New(sinksafe.CodePending, "the call waits for a person's approval; do not repeat it")
	}
	if g.isDryRun {
		return "", nil
	}
	conv := d.call.conv.c
	ctx = withPrincipal(ctx, conv.Principal)
	return d.call.args.callSink(ctx, conv.grant, d.call.tool.uses)
}

// present is the one way out of the gate. Whatever came of a call, it makes the text for the
// model and screens it. If that comes from the tool or its preview, the conversation's trace gets it too.
func (g *Gate) present(d decision, value any, toolErr error) (Result, sinksafe.Ending) {
	result := describe(value, toolErr)
	result.ID = d.call.ID
	result.Evidence = d.verdict.Evidence
	result.Pending = d.approval.pending
	result.Screened = g.redactor != nil
	ending := endingOf(result.Err)

	screened, err := contain.Call(func() (string, error) { return g.screen(result.Content) })
	result.Content = screened
	if refusal, ok := errors.AsType[*prescreen.Refusal](toolErr); ok {
		err = refusal
	}
	if err != nil {
		result = withheld(result, err)
		ending = sinksafe.EndingWithheld
	}
	isFromTool := d.mayRun() || d.previewFailed
	if !isFromTool {
		return result, ending
	}

	// If the trace missed the text, a reviewer would not know that the model has read it.
	if err := addToTrace(d.call, result.Content); err != nil {
		return withheld(result, err), sinksafe.EndingWithheld
	}
	return result, ending
}

// screen passes the text for the model through the redactor, if there is one.
func (g *Gate) screen(content string) (string, error) {
	if g.redactor == nil {
		return content, nil
	}
	document := []byte(content)
	if !json.Valid(document) {
		return g.redactor.Redact(content)
	}
	document, err := g.redactor.RedactJSON(document)
	return string(document), err
}

// lendRedactor lets the toolkit's tools screen a text before they cut or reformat it.
func (g *Gate) lendRedactor(ctx context.Context) context.Context {
	if g.redactor == nil {
		return ctx
	}
	return prescreen.NewContext(ctx, g.screen, g.redactor)
}

// withheld returns the result with its text for the model replaced.
func withheld(result Result, cause error) Result {
	result.Content = "the result is withheld, because it did not pass screening; do not repeat the call"
	result.IsError = true
	result.Code = cmp.Or(result.Code, sinksafe.Code(cause), sinksafe.CodeUnavailable)
	result.Err = errors.Join(result.Err, cause)
	return result
}

func addToTrace(call *parsedCall, content string) error {
	trace := call.conv.c.trace
	if trace == nil {
		return nil
	}
	return contain.Do(func() { trace.AddResult(call.Name, call.Arguments, content) })
}
