package provenance

import (
	"github.com/sinksafe/sinksafe/internal/limit"
	"github.com/sinksafe/sinksafe/internal/origin"
)

// A Source is where a value came from.
type Source string

// The sources. Only FromUser and FromTrustedTool are trusted.
const (
	FromUser        Source = "user"
	Forbidden       Source = "forbidden" // the user said not to use it
	Doubtful        Source = "doubtful"  // the user may have said so
	FromTrustedTool Source = "trusted_tool"
	FromTool        Source = "tool"
	Unseen          Source = "unseen"
)

// sources gives the public name of each of the engine's sources.
var sources = [...]Source{
	origin.FromUser:        FromUser,
	origin.Forbidden:       Forbidden,
	origin.Doubtful:        Doubtful,
	origin.FromTrustedTool: FromTrustedTool,
	origin.FromTool:        FromTool,
	origin.Unseen:          Unseen,
}

func (s Source) trusted() bool { return s == FromUser || s == FromTrustedTool }

// unnamed reports whether neither the user nor the records have the value.
func (s Source) unnamed() bool { return s == FromTool || s == Unseen }

const defaultMaxValues = 100_000

// A Trace remembers the values of one conversation, as hashes. It is safe for concurrent
// use. In a nil or zero Trace every value is unseen.
//
// To wrap a Trace, embed it. A [Guard] refuses every call that is traced by any other type.
type Trace struct {
	plan   []string // nil if there is none
	memory origin.Trace
}

// itself is promoted to a type that embeds the trace, which is how a Guard finds it there.
func (t *Trace) itself() *Trace { return t }

// An Option changes a [Trace].
type Option struct{ apply func(*Trace) }

// WithTrustedTools names the tools that return only the application's own records.
func WithTrustedTools(names ...string) Option {
	return Option{func(t *Trace) { t.memory.TrustedTools = append(t.memory.TrustedTools, names...) }}
}

// WithPlan names the tools that the task needs. Decide on them before the agent reads anything.
func WithPlan(tools ...string) Option {
	return Option{func(t *Trace) { t.plan = append([]string{}, tools...) }} // a plan of no tools is still a plan
}

// WithMaxValues replaces the 100,000 values that are kept of each source, if n is positive.
// A value that does not fit is unseen, and once a prohibition does not fit, no value is trusted.
func WithMaxValues(n int) Option {
	return Option{func(t *Trace) { _ = limit.Set(&t.memory.MaxValues, n) }}
}

// NewTrace returns an empty trace.
func NewTrace(opts ...Option) *Trace {
	t := &Trace{memory: origin.Trace{MaxValues: defaultMaxValues}}
	for _, opt := range opts {
		opt.apply(t)
	}
	return t
}

// AddUser takes what the user wrote. Give a document that they pasted or attached to
// [Trace.AddTool], since someone else wrote it. Give it one message at a time: a prohibition
// lasts until a later one asks for what it forbade.
func (t *Trace) AddUser(text string) {
	if t == nil {
		return
	}
	t.memory.AddUser(text)
}

// AddTool takes the output of a tool that the model gave no arguments.
func (t *Trace) AddTool(name, output string) { t.AddResult(name, nil, output) }

// AddResult takes a tool's output with the call's JSON arguments. What the model itself put
// in them gains nothing by coming back, from this call or a later one. If they are not JSON that
// a gate could accept, the output is untrusted.
func (t *Trace) AddResult(name string, arguments []byte, output string) {
	if t == nil {
		return
	}
	t.memory.AddResult(name, arguments, output)
}

// Source says where a whole value came from, in any spelling that has the same canonical form.
// What lies in a forbidden domain or directory is forbidden, unless the user named it.
//
// That the user named a value does not mean that they asked to send to it. A [Guard] checks that too,
// and whether a prohibition is of what the tool does.
func (t *Trace) Source(value string) Source {
	if t == nil {
		return Unseen
	}
	return sources[t.memory.Source(value)]
}
