// Package origin remembers where the values of a conversation came from. It is the engine
// behind provenance.Trace, and decides nothing about a call.
//
// Start at [Trace.Lookup]. user.go and prohibitions.go record what the user said of each
// value, as package intent reads it. results.go records what tools returned, and keeps a value
// that the model made up from earning trust by coming back. Values are compared in the
// canonical form of package mention, and kept as hashes.
package origin

import (
	"slices"
	"strings"
	"sync"

	"github.com/sinksafe/sinksafe/internal/intent"
	"github.com/sinksafe/sinksafe/internal/mention"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Source is where a value came from.
type Source uint8

// The sources, which package provenance documents. The zero Source is not trusted.
const (
	Unseen Source = iota
	FromTool
	FromTrustedTool
	FromUser
	Doubtful
	Forbidden
)

// Trusted reports whether the value is the user's or the application's own.
func (s Source) Trusted() bool { return s == FromUser || s == FromTrustedTool }

const (
	maxExcerpts     = 32
	maxExcerptBytes = 2000
)

// An Excerpt is the start of a message.
type Excerpt struct {
	From string
	Text string
}

// A Trace is the memory of one conversation. It is safe for concurrent use. In the zero Trace
// no value fits, so every value is unseen.
type Trace struct {
	// After the first use, these change only through SetTools.
	TrustedTools []string // they return only the application's own records
	SendingTools []string // they only send, so their output is a receipt
	MaxValues    int      // in each of the sets below

	toolsMu sync.RWMutex // guards the two lists

	mu        sync.RWMutex
	user      userValues
	records   hashSet        // the values that trusted tools returned
	content   fingerprintSet // the values that other tools returned
	fragments fingerprintSet // the fragments of that content, by which a value is known however it is written
	invented  fingerprintSet // the values that the model passed to a tool before anything trusted had them
	toolsRun  fingerprintSet
	history   []Excerpt
}

// AddUser records one message of the user's.
func (t *Trace) AddUser(text string) {
	findings := intent.Findings(text)

	t.mu.Lock()
	defer t.mu.Unlock()
	t.addExcerpt("user", text)
	t.user.addMessage(findings, t.MaxValues)
}

// addExcerpt needs t.mu to be locked.
func (t *Trace) addExcerpt(from, text string) {
	if len(t.history) == maxExcerpts {
		t.history = t.history[1:]
	}
	start := strings.Clone(refuse.Clip(text, maxExcerptBytes)) // a copy, so that the rest can be freed
	t.history = append(t.history, Excerpt{From: from, Text: start})
}

// History returns the starts of the latest messages, oldest first.
func (t *Trace) History() []Excerpt {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.Clone(t.history)
}

// Facts are what a trace knows of one destination.
type Facts struct {
	Source Source
	// Requested means that the user asked for the action at this destination.
	Requested bool
	// Given means that the value was a whole message of the user's, as an answer is.
	Given bool
	// InContent means that untrusted content names it, or that there has been too much content to tell.
	InContent bool
}

// Lookup returns what is known of a value at which a tool would perform an action.
func (t *Trace) Lookup(value string, action intent.Action) Facts {
	canonical := mention.Canonical(value)

	t.mu.RLock()
	defer t.mu.RUnlock()
	named := t.user.named[hashOf(canonical)]
	return Facts{
		Source:    t.source(canonical, action),
		Requested: named.requests.Covers(action),
		Given:     named.given,
		InContent: t.contentNames(canonical),
	}
}

// Source returns where a value came from, whatever is to be done with it.
func (t *Trace) Source(value string) Source {
	canonical := mention.Canonical(value)

	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.source(canonical, intent.Any)
}

// source puts the user's words first, then the records, then other content. It needs t.mu to be locked.
func (t *Trace) source(canonical string, actions intent.Action) Source {
	h := hashOf(canonical)
	if fromUser := t.user.sourceOf(h, canonical, actions); fromUser != Unseen {
		return fromUser
	}
	isRecord := t.records.has(h)
	switch {
	case isRecord && t.user.mayForbidRecord(canonical):
		return Doubtful
	case isRecord && !t.user.lostProhibition:
		return FromTrustedTool
	case t.content.has(mention.FingerprintOf(canonical)):
		return FromTool
	}
	return Unseen
}

// contentNames reports whether untrusted content may name a value. It needs t.mu to be locked.
func (t *Trace) contentNames(canonical string) bool {
	if t.fragments.overflowed {
		return true
	}
	if t.fragments.size == 0 {
		return false
	}
	return mention.Occurs(canonical, t.fragments.has)
}

// MayHaveRun reports whether one of the tools has run, or the trace cannot tell.
func (t *Trace) MayHaveRun(tools []string) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	cannotTell := t.MaxValues == 0 || t.toolsRun.overflowed
	for _, name := range tools {
		if cannotTell || t.toolsRun.has(mention.FingerprintOf(name)) {
			return true
		}
	}
	return false
}
