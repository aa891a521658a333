package gate

import (
	"errors"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/errtext"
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
	// model yet; pass it to [Gate.Answer] or [Gate.Resume] once the person has answered.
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
		if toolErr == nil {
			return success(value)
		}
		return failure(toolErr), nil
	})
	if err != nil {
		return failure(errors.Join(Failf("the tool ran, but its result cannot be shown"), err))
	}
	return result
}

func success(value any) (Result, error) {
	content, err := modeltext.Of(value)
	return Result{Content: content, Value: value}, err
}

func failure(err error) Result {
	if rejection, ok := errors.AsType[*sinksafe.Rejection](err); ok {
		return Result{Content: rejection.Error(), IsError: true, Code: rejection.Code, Err: err}
	}
	content := "the tool failed"
	if cause := errtext.ForModel(err); cause != "" {
		content += ": " + cause
	}
	return Result{Content: content, IsError: true, Code: sinksafe.CodeToolFailed, Err: err}
}
