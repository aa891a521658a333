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

// deliver contains a panic, which would otherwise lose the result of an effect that has happened.
func deliver(ctx context.Context, observer sinksafe.Observer, event sinksafe.Event) {
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		// The value itself stays out of the log, since it can quote the event's unsafe details.
		slog.ErrorContext(ctx, "an observer panicked", "panic", fmt.Sprintf("a value of type %T", value), "stack", string(debug.Stack()))
		sinksafe.LogTo(nil).Observe(ctx, event)
	}()
	observer.Observe(ctx, event)
}
