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
	"crypto/sha256"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/sinksafe/sinksafe/internal/limit"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Source is where a value came from.
type Source string

// The sources. Only FromUser and FromTrustedTool are trusted.
const (
	FromUser        Source = "user"
	Forbidden       Source = "forbidden" // the user said not to use it
	FromTrustedTool Source = "trusted_tool"
	FromTool        Source = "tool"
	Unseen          Source = "unseen"
)

func (s Source) trusted() bool { return s == FromUser || s == FromTrustedTool }

const maxHistory, maxExcerpt = 32, 2000

// A Trace remembers the values of one conversation, as hashes. It is safe for concurrent
// use. In a nil or zero Trace every value is unseen.
type Trace struct {
	trusted, plan []string // plan is nil if there is none
	limit         int

	mu                                     sync.RWMutex
	user, forbidden, records, others, used set
	authored                               set // what the model passed to a tool before anything trusted had it
	history                                []Excerpt
}

// A set that has had to turn a value away has overflowed.
type set struct {
	members    map[key]struct{}
	overflowed bool
}

type key [16]byte

func keyOf(s string) key {
	sum := sha256.Sum256([]byte(s))
	return key(sum[:])
}

func (s *set) has(k key) bool {
	_, ok := s.members[k]
	return ok
}

func (s *set) add(k key, room int) {
	if s.members == nil {
		s.members = map[key]struct{}{}
	}
	if len(s.members) < room {
		s.members[k] = struct{}{}
	}
	s.overflowed = s.overflowed || !s.has(k)
}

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
// [Trace.AddTool], since someone else wrote it. A prohibition lasts for the whole trace.
func (t *Trace) AddUser(text string) {
	if t == nil {
		return
	}
	tokens := slices.Collect(tokenize(text))
	banned := prohibited(tokens)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.remember("user", text)
	for i, token := range tokens {
		into := &t.user
		if banned[i] {
			into = &t.forbidden
		}
		for _, value := range token.values {
			into.add(keyOf(value), t.limit)
		}
	}
}

// AddTool takes the output of a tool that the model gave no arguments.
func (t *Trace) AddTool(name, output string) { t.AddResult(name, nil, output) }

// AddResult takes a tool's output with the call's JSON arguments. What the model itself put
// in them gains nothing by coming back, from this call or a later one.
func (t *Trace) AddResult(name string, arguments []byte, output string) {
	if t == nil {
		return
	}
	given, returned := keysIn(string(arguments), math.MaxInt), keysIn(output, t.limit)
	maps.Copy(given, keysIn(tidied(string(arguments)), math.MaxInt))
	t.mu.Lock()
	defer t.mu.Unlock()
	t.remember("tool "+refuse.Clip(name, 128), output)
	t.used.add(keyOf(name), t.limit)
	for k := range given {
		if !t.source(k).trusted() {
			t.authored.add(k, t.limit)
		}
	}
	into := &t.others
	if slices.Contains(t.trusted, name) && !t.authored.overflowed {
		into = &t.records
	}
	for k := range returned {
		if !t.authored.has(k) {
			into.add(k, t.limit)
		}
	}
}

func (t *Trace) remember(from, text string) {
	t.history = append(t.history[max(len(t.history)+1-maxHistory, 0):], Excerpt{from, strings.Clone(refuse.Clip(text, maxExcerpt))})
}

// Source says where a whole value came from, in any spelling that has the same canonical form.
// What lies in a forbidden domain or folder is forbidden, unless the user named it.
func (t *Trace) Source(value string) Source {
	if t == nil {
		return Unseen
	}
	value = canonical(value)
	t.mu.RLock()
	defer t.mu.RUnlock()
	source := t.source(keyOf(value))
	if source != FromUser && len(t.forbidden.members) > 0 && slices.ContainsFunc(containers(value), func(c string) bool { return t.forbidden.has(keyOf(c)) }) {
		return Forbidden
	}
	return source
}

func (t *Trace) source(k key) Source {
	switch sure := !t.forbidden.overflowed; {
	case t.forbidden.has(k):
		return Forbidden
	case sure && t.user.has(k):
		return FromUser
	case sure && t.records.has(k):
		return FromTrustedTool
	case t.others.has(k):
		return FromTool
	}
	return Unseen
}

// mayHaveUsed holds if one of the tools has run, or the trace cannot tell.
func (t *Trace) mayHaveUsed(tools []string) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.ContainsFunc(tools, func(name string) bool { return t.limit == 0 || t.used.overflowed || t.used.has(keyOf(name)) })
}
