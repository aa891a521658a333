package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"syscall"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/modeltext"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Result answers a Call.
type Result struct {
	ID string // the call's
	// Content is for the model: a string that the tool returned, what its value's method
	// ForModel() string gives, any other value as JSON, or why the call was refused or failed.
	// Bytes are shown as text, at any depth.
	Content string
	IsError bool
	Code    string // one of sinksafe's codes, if IsError
	// Screened says that Content has been through a redactor, which Value has not.
	Screened bool

	Value any   // what the tool returned
	Err   error // for the program, and not for the model
	// Evidence is the reviewer's, if one saw the call.
	Evidence Evidence
	// Pending is set if the call waits for approval. Do not give such a result to the
	// model yet; pass it to [Gate.Resume] once the person has answered.
	Pending *Pending
}

// Failf returns an error whose text the model may read. Of a tool's other errors, unless
// they are rejections or have a method ForModel() string, it learns only that the tool failed,
// and whether a file was missing, in the way or not permitted, or time ran out.
func Failf(format string, args ...any) error {
	return refuse.New(sinksafe.CodeToolFailed, format, args...)
}

func failure(err error) Result {
	r := Result{Content: "the tool failed", IsError: true, Code: sinksafe.CodeToolFailed, Err: err}
	if rejection, ok := errors.AsType[*sinksafe.Rejection](err); ok {
		r.Content, r.Code = rejection.Error(), rejection.Code
		return r
	}
	if cause := safeCause(err); cause != "" {
		r.Content += ": " + cause
	}
	return r
}

// An explained is an error with words of its own for the model.
type explained interface {
	error
	ForModel() string
}

// safeCause returns what the model may learn of an error that is no refusal, or "".
func safeCause(err error) string {
	if e, ok := errors.AsType[explained](err); ok {
		return e.ForModel()
	}
	// A directory that is not empty also matches fs.ErrExist, so it comes first.
	for _, known := range []error{syscall.ENOTEMPTY, fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, context.DeadlineExceeded} {
		if errors.Is(err, known) {
			return known.Error()
		}
	}
	return ""
}

func success(value any) (Result, error) {
	content, err := modeltext.Of(value)
	return Result{Content: content, Value: value}, err
}

// present is the one way out of the gate. Whatever came of a call, it makes the text for the
// model, screens it, and shows it to the conversation's trace.
func (g *Gate) present(a *attempt, value any, err error) (Result, ending) {
	r, outcome := describe(value, err)
	r.ID = a.ID
	r.Evidence = a.verdict.Evidence
	r.Pending = a.pending
	r.Screened = g.redactor != nil

	r.Content, err = contain.Call(func() (string, error) { return g.screen(r.Content) })
	if err != nil {
		r = withhold(r, err)
		outcome = endingWithheld
	}
	if !a.runs() {
		return r, outcome
	}
	// Text that the trace has missed could pass for the user's or the model's own.
	if err := a.traceResult(r.Content); err != nil {
		return withhold(r, err), endingWithheld
	}
	return r, outcome
}

// describe words what a tool returned, or why it did not. The methods of a value and of an
// error are the application's code, and can panic.
func describe(value any, toolErr error) (Result, ending) {
	r, err := contain.Call(func() (Result, error) {
		if toolErr == nil {
			return success(value)
		}
		return failure(toolErr), nil
	})
	if err != nil {
		r = failure(errors.Join(Failf("the tool ran, but its result cannot be shown"), err))
	}
	return r, endingOf(r.Err)
}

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

func withhold(r Result, cause error) Result {
	r.Content = "the result is withheld, because it did not pass screening; do not repeat the call"
	r.IsError = true
	r.Code = cmp.Or(r.Code, sinksafe.Code(cause), sinksafe.CodeUnavailable)
	r.Err = errors.Join(r.Err, cause)
	return r
}

func (a *attempt) traceResult(content string) error {
	trace := a.conv.c.trace
	if trace == nil {
		return nil
	}
	return contain.Do(func() { trace.AddResult(a.Name, a.Arguments, content) })
}
