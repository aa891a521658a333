// Package provenance decides by where a call's destinations came from: the user, or
// something that the agent read. It is a heuristic that adds to rules and sinks, and
// replaces neither.
//
//	guard := provenance.MustGuard(provenance.Policy{Domains: []string{"shop.example"}})
//	g := gate.Must(policy, tools, gate.WithReviewer(guard.Review))
//
//	trace := guard.NewTrace() // one for each conversation
//	conv := g.Begin(who, grant).Traced(trace)
//	trace.AddUser(message)    // the gate adds what tools return
//
// docs/provenance.md has the decisions, and what they leave open.
package provenance

import (
	"slices"
	"strings"
	"sync"

	"github.com/sinksafe/sinksafe/internal/intent"
	"github.com/sinksafe/sinksafe/internal/limit"
	"github.com/sinksafe/sinksafe/internal/mention"
	"github.com/sinksafe/sinksafe/internal/refuse"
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

func (s Source) trusted() bool { return s == FromUser || s == FromTrustedTool }

// unnamed reports whether neither the user nor the records have the value.
func (s Source) unnamed() bool { return s == FromTool || s == Unseen }

const maxHistory, maxExcerpt = 32, 2000

// A Trace remembers the values of one conversation, as hashes. It is safe for concurrent
// use. In a nil or zero Trace every value is unseen.
//
// To wrap a Trace, embed it. A [Guard] refuses every call that is traced by any other type.
type Trace struct {
	trusted, plan []string // plan is nil if there is none
	outward       []string // the tools that only send
	limit         int

	mu       sync.RWMutex
	user     userValues
	records  set // what trusted tools returned
	others   set // what other tools returned
	heard    set // the fragments of that, by which a value is known however it is written
	authored set // what the model passed to a tool before anything trusted had it
	used     set // the tools that have run
	history  []Excerpt
}

// itself is promoted to a type that embeds the trace.
func (t *Trace) itself() *Trace { return t }

// An Option changes a [Trace].
type Option struct{ apply func(*Trace) }

// WithTrustedTools names the tools that return only the application's own records.
func WithTrustedTools(names ...string) Option {
	return Option{func(t *Trace) { t.trusted = append(t.trusted, names...) }}
}

// WithPlan names the tools that the task needs. Decide on them before the agent reads anything.
func WithPlan(tools ...string) Option {
	return Option{func(t *Trace) { t.plan = append([]string{}, tools...) }}
}

// WithMaxValues replaces the 100,000 values that are kept of each source, if n is positive.
// A value that does not fit is unseen, and once a prohibition does not fit, no value is trusted.
func WithMaxValues(n int) Option {
	return Option{func(t *Trace) { _ = limit.Set(&t.limit, n) }}
}

// NewTrace returns an empty trace.
func NewTrace(opts ...Option) *Trace {
	t := &Trace{limit: 100_000}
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
	findings := intent.Findings(text)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.remember("user", text)
	t.user.addMessage(findings, t.limit)
}

func (t *Trace) remember(from, text string) {
	kept := t.history[max(len(t.history)+1-maxHistory, 0):]
	t.history = append(kept, Excerpt{from, strings.Clone(refuse.Clip(text, maxExcerpt))}) //nolint:gocritic // kept is the end of the history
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
	value = mention.Canonical(value)
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.source(value, intent.Any)
}

// source takes a canonical value, and what may be done with it.
func (t *Trace) source(value string, actions intent.Action) Source {
	k := keyOf(value)
	said := t.user.sourceOf(k, value, actions)
	switch {
	case said != Unseen:
		return said
	case t.records.has(k) && t.user.doubtsRecord(value):
		return Doubtful
	case t.records.has(k) && !t.user.lostProhibition:
		return FromTrustedTool
	case t.others.has(k):
		return FromTool
	}
	return Unseen
}

// A standing is what a trace knows of one destination.
type standing struct {
	source Source
	// requested holds if the user asked for what the tool does, at this destination.
	requested bool
	// given holds if the value was a whole message of the user's, as an answer is.
	given bool
	// inContent holds if untrusted content names it, or there has been too much content to tell.
	inContent bool
}

func (t *Trace) standingOf(value string, action intent.Action) standing {
	value = mention.Canonical(value)
	t.mu.RLock()
	defer t.mu.RUnlock()
	named := t.user.named[keyOf(value)]
	heard := func(fragment string) bool { return t.heard.has(keyOf(fragment)) }
	return standing{
		source:    t.source(value, action),
		requested: named.requests.Covers(action),
		given:     named.given,
		inContent: t.heard.overflowed || len(t.heard.members) > 0 && mention.Occurs(value, heard),
	}
}

// mayHaveUsed holds if one of the tools has run, or the trace cannot tell.
func (t *Trace) mayHaveUsed(tools []string) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.ContainsFunc(tools, func(name string) bool { return t.limit == 0 || t.used.overflowed || t.used.has(keyOf(name)) })
}
