package gate

import (
	"context"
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

// describe words what a tool returned, or why it did not. The methods of a value and of an
// error are the application's code, and can panic.
func describe(value any, toolErr error) Result {
	result, err := contain.Call(func() (Result, error) {
		if toolErr != nil {
			return failure(toolErr), nil
		}
		content, err := modeltext.Of(value)
		return Result{Content: content, Value: value}, err
	})
	if err != nil {
		return failure(errors.Join(Failf("the tool ran, but its result cannot be shown"), err))
	}
	return result
}

func failure(err error) Result {
	if rejection, ok := errors.AsType[*sinksafe.Rejection](err); ok {
		return Result{Content: rejection.Error(), IsError: true, Code: rejection.Code, Err: err}
	}
	content := "the tool failed"
	if cause := safeCause(err); cause != "" {
		content += ": " + cause
	}
	return Result{Content: content, IsError: true, Code: sinksafe.CodeToolFailed, Err: err}
}

// safeErrors are those whose text says nothing of the host. A directory that is not empty also
// matches fs.ErrExist, so it comes first.
var safeErrors = []error{syscall.ENOTEMPTY, fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, context.DeadlineExceeded}

// An explainedError is an error with words of its own for the model.
type explainedError interface {
	error
	ForModel() string
}

// safeCause returns what the model may learn of an error that is no refusal, or "".
func safeCause(err error) string {
	if e, ok := errors.AsType[explainedError](err); ok {
		return e.ForModel()
	}
	for _, known := range safeErrors {
		if errors.Is(err, known) {
			return known.Error()
		}
	}
	return ""
}
