package sink

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/schema"
)

// A Tool wraps one of the application's own functions, so that it runs only on
// arguments that its schema accepted.
type Tool[T, R any] struct {
	core   *core
	name   string
	schema schema.Schema[T]
	fn     func(context.Context, T) (R, error)
}

// NewTool returns a sink that calls fn. The context that fn gets has the timeout
// and carries the grant; see [capability.FromContext]. Nothing stops a function
// that ignores its context.
func NewTool[T, R any](name string, s schema.Schema[T], fn func(context.Context, T) (R, error), opts ...Option) *Tool[T, R] {
	return &Tool[T, R]{core: newCore(opts), name: name, schema: s, fn: fn}
}

// Name returns the tool's name.
func (t *Tool[T, R]) Name() string { return t.name }

// Schema returns the one schema whose proofs the tool takes.
func (t *Tool[T, R]) Schema() schema.Schema[T] { return t.schema }

// AllowCall permits Call.
func (t *Tool[T, R]) AllowCall() capability.Permit { return t.permit(t.schema) }

func (t *Tool[T, R]) permit(s schema.Schema[T]) capability.Permit {
	return capability.NewPermit(t.core, "tool.call", s)
}

// Call runs the function. If that panics, Call returns a [*PanicError].
func (t *Tool[T, R]) Call(ctx context.Context, g capability.Grant, args schema.Valid[T]) (R, error) {
	return t.call(ctx, g, args, g)
}

// CallUsing is like Call, but the function gets only those of g's permits that are listed; see
// [capability.Grant.For].
func (t *Tool[T, R]) CallUsing(ctx context.Context, g capability.Grant, args schema.Valid[T], permits ...capability.Permit) (R, error) {
	return t.call(ctx, g, args, g.For(permits...))
}

// call checks the caller's grant, and gives the function its own.
func (t *Tool[T, R]) call(ctx context.Context, callers capability.Grant, args schema.Valid[T], own capability.Grant) (R, error) {
	return run(ctx, call{t.core, callers, t.permit(args.Policy()), t.name}, func() (R, error) {
		return t.invoke(ctx, own, args)
	})
}

// invoke runs the function under the timeout, and turns its panic into an error.
func (t *Tool[T, R]) invoke(ctx context.Context, g capability.Grant, args schema.Valid[T]) (result R, err error) {
	ctx = capability.NewContext(ctx, g)
	ctx, cancel := context.WithTimeout(ctx, t.core.timeout)
	defer cancel()
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{Tool: t.name, Value: value, Stack: debug.Stack()}
		}
	}()
	return t.fn(ctx, args.Value())
}

// A PanicError reports that a tool's function panicked. Its text is fit to show
// the model; its fields are for the operator.
type PanicError struct {
	Tool  string
	Value any
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("the tool %s failed", e.Tool) }
