package sinksafe

import (
	"context"
	"log/slog"
)

// An Observer is told of each decision of a gate, use of a sink and finding of a screen. Give one to
// gate.WithObserver, sink.WithObserver or screen.WithObserver. [LogTo] returns the one that writes the log.
//
// Observe runs on the goroutine of the call, and with its context, so it must be quick and safe
// for concurrent use. It cannot change what happens: if it panics, the event and the panic go to
// [slog.Default], and the call goes on.
type Observer interface {
	Observe(ctx context.Context, event Event)
}

// A ContextObserver is an [Observer] that also adds values, such as a span, to the context in
// which a tool runs. The call's [Outcome] is observed in that context, and so are the effects
// of sinks to which the tool passes it.
type ContextObserver interface {
	Observer
	// Enter is called after Observe, for a decision that allows a call. It returns a context
	// that is derived from ctx.
	Enter(ctx context.Context, decision Decision) context.Context
}

// An ObserverFunc is a function that serves as an [Observer].
type ObserverFunc func(ctx context.Context, event Event)

// Observe calls f.
func (f ObserverFunc) Observe(ctx context.Context, event Event) { f(ctx, event) }

// An Event is a [Decision], an [Outcome], an [Effect] or a [Finding]. Later releases may add
// kinds, so pass over any other.
type Event interface {
	logTo(ctx context.Context, logger *slog.Logger)
}

// A GatedCall identifies the call that a [Decision] or an [Outcome] is about.
type GatedCall struct {
	Tool         string // as the model wrote it, cut to 128 bytes
	ID           string // the provider's, cut to 128 bytes
	Principal    string
	Conversation string
	Rule         string // the id of the rule or budget that decided, if one did
	// IsUnknownTool says that the gate has no tool of that name, so Tool can be any text.
	IsUnknownTool bool
}

// A Decision says whether the gate lets a call run. It is reported before the call runs, so
// that one which hangs or kills the process has left a record.
type Decision struct {
	GatedCall
	Ruling Ruling
	Code   string // of the refusal, or [CodePending], or empty
	// Approver is the principal of the person who answered for the call, if the application named one.
	Approver string
	// Evidence is the reviewer's, if one saw the call.
	Evidence slog.LogValuer
	// Would is set in monitor mode: "allow", or the code with which the call would have been stopped.
	Would string
	// StoreErr is the failure of the gate's store, if it failed.
	StoreErr error
	// Panic is set if a check panicked.
	Panic *Panic
	// Unsafe is nil without gate.WithUnsafeArgumentLogging.
	Unsafe *UnsafeDetail
}

// A Ruling is what the gate does with a call.
type Ruling string

// The rulings.
const (
	RulingAllowed   Ruling = "allowed"
	RulingRefused   Ruling = "refused"
	RulingSuspended Ruling = "suspended" // it waits for a person's approval
)

// An Outcome says how a call has ended. It follows each [Decision] that allowed one, and any
// other whose text was withheld from the model.
type Outcome struct {
	GatedCall
	Ending Ending
	Code   string // of the result, or empty if it is no error
	// NotRun says that the decision did not allow the call, so no [ContextObserver] has entered it.
	NotRun bool
	// Panic is set if the tool, the redactor or the trace panicked.
	Panic *Panic
	// Unsafe is nil without gate.WithUnsafeArgumentLogging.
	Unsafe *UnsafeDetail
}

// An Ending is how a call has ended.
type Ending string

// The endings. After a timeout or a cancellation, the effect may have happened.
const (
	EndingSucceeded Ending = "succeeded"
	EndingRefused   Ending = "refused" // by a policy or a sink within the tool
	EndingFailed    Ending = "failed"
	EndingTimedOut  Ending = "timed_out"
	EndingCancelled Ending = "cancelled"
	EndingPanicked  Ending = "panicked"
	EndingWithheld  Ending = "withheld" // the model was not given the result
)

// An UnsafeDetail holds the parts of an event that can quote a call's arguments.
type UnsafeDetail struct {
	Arguments string // cut to 4,096 bytes
	Reason    error  // why the call was refused or failed, or nil; it is the gate's own, so do not change it
}

// An Effect is one use of a sink. It is reported when the sink has finished or refused.
type Effect struct {
	Op string // the permit that was needed, such as "files.read"
	// Subject is a file, an origin, or the text of a query or a command line. It never holds a
	// bound value, a header or content.
	Subject string
	// Rejection is set if the sink refused. It is a copy of the one that the caller gets.
	Rejection *Rejection
	// Panic is set if a tool's function panicked.
	Panic *Panic
	// Failed reports whether the sink returned an error of any kind. Other than a Rejection, the
	// error stays out, since a database's or a tool's can quote the values.
	Failed bool
}

// A Finding says where a rule of a screen matched. It never holds the text.
type Finding struct {
	Rule       string
	Action     string // "mask", "reject" or "flag"
	Start, End int    // in bytes of the input
}

// A Panic is one that the library has recovered.
type Panic struct {
	// Value is what was passed to panic. Since that can quote an argument, the gate gives only
	// its type, unless Go's runtime raised it.
	Value any
	Stack []byte
}
