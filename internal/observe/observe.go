// Package observe delivers events to the observers of a gate, a sink or a screen.
package observe

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/sinksafe/sinksafe"
)

// Observers are those who are told of one gate's, sink's or screen's events.
type Observers struct {
	// Log writes the log. It is nil if there is none.
	Log sinksafe.Observer
	// others are the application's own, in the order in which they were added.
	others []sinksafe.Observer
}

// Add adds an observer, unless it is nil.
func (o *Observers) Add(observer sinksafe.Observer) {
	if observer != nil {
		o.others = append(o.others, observer)
	}
}

// IsEmpty reports whether nobody listens, so that no event need be made.
func (o *Observers) IsEmpty() bool { return o.Log == nil && len(o.others) == 0 }

// Notify gives an event to the log, and then to each of the others.
func (o *Observers) Notify(ctx context.Context, event sinksafe.Event) {
	if o.Log != nil {
		deliver(ctx, o.Log, event)
	}
	for _, observer := range o.others {
		deliver(ctx, observer, event)
	}
}

// Enter returns the context in which an allowed call runs.
func (o *Observers) Enter(ctx context.Context, decision sinksafe.Decision) context.Context {
	for _, observer := range o.others {
		entering, ok := observer.(sinksafe.ContextObserver)
		if !ok {
			continue
		}
		if entered := enter(ctx, entering, decision); entered != nil {
			ctx = entered
		}
	}
	return ctx
}

// enter returns nil if the observer panics.
func enter(ctx context.Context, observer sinksafe.ContextObserver, decision sinksafe.Decision) context.Context {
	defer containPanic(ctx, decision)
	return observer.Enter(ctx, decision)
}

func deliver(ctx context.Context, observer sinksafe.Observer, event sinksafe.Event) {
	defer containPanic(ctx, event)
	observer.Observe(ctx, event)
}

// containPanic, when deferred, logs an observer's panic and the event that it has missed. The
// panic would otherwise lose the result of an effect that has happened.
func containPanic(ctx context.Context, event sinksafe.Event) {
	value := recover()
	if value == nil {
		return
	}
	// The value itself stays out of the log, since it can quote the event's unsafe details.
	valueType := fmt.Sprintf("a value of type %T", value)
	slog.ErrorContext(ctx, "an observer panicked", "panic", valueType, "stack", string(debug.Stack()))
	sinksafe.LogTo(nil).Observe(ctx, event)
}
