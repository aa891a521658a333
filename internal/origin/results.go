package origin

import (
	"iter"
	"slices"

	"github.com/sinksafe/sinksafe/internal/intent"
	"github.com/sinksafe/sinksafe/internal/mention"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const maxToolNameBytes = 128

// AddResult records a tool's output, given the JSON arguments of its call.
func (t *Trace) AddResult(tool string, rawArguments []byte, output string) {
	args := readArguments(rawArguments)
	isTrusted := args.readable && t.trusts(tool)
	invented := t.addCall(tool, args, output, isTrusted)
	if isTrusted {
		t.addRecords(invented, output)
	} else {
		t.addContent(tool, args, output)
	}
}

// addCall records that a tool has run, and which values the model made up for it. If the output
// is trusted, it returns what tells an echo in that output from a record.
func (t *Trace) addCall(tool string, args arguments, output string, isTrusted bool) invention {
	keyValues := valuesIn(args.keys)
	scalarValues := valuesIn(args.scalars)
	invented := newInvention()

	t.mu.Lock()
	defer t.mu.Unlock()
	t.addExcerpt("tool "+refuse.Clip(tool, maxToolNameBytes), output)
	t.toolsRun.add(mention.FingerprintOf(tool), t.MaxValues)
	for _, value := range keyValues {
		t.addIfInvented(value)
	}
	for _, value := range scalarValues {
		isUntrusted := t.addIfInvented(value)
		if isTrusted {
			invented.add(value, isUntrusted)
		}
	}
	return invented
}

// addIfInvented records a value of a call if no trusted source has it, and reports whether that
// is so. It needs t.mu to be locked.
func (t *Trace) addIfInvented(canonical string) bool {
	if t.source(canonical, intent.Any).Trusted() {
		return false
	}
	t.invented.add(mention.FingerprintOf(canonical), t.MaxValues)
	return true
}

// addRecords takes the output of a trusted tool.
func (t *Trace) addRecords(invented invention, output string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	cannotTellEchoes := t.invented.overflowed
	for value := range valuesOfOutput(output) {
		switch {
		case invented.explains(value):
			t.invented.add(mention.FingerprintOf(value), t.MaxValues)
		case cannotTellEchoes:
			t.addToContent(value)
		case !t.invented.has(mention.FingerprintOf(value)):
			t.records.add(hashOf(value), t.MaxValues)
		}
		isFull := t.records.overflowed
		if cannotTellEchoes {
			isFull = t.content.overflowed
		}
		if isFull {
			return
		}
	}
}

// addContent takes the output of a tool that is not trusted.
func (t *Trace) addContent(tool string, args arguments, output string) {
	echo := t.echoOf(tool, args)

	t.mu.Lock()
	defer t.mu.Unlock()
	for part := range distinctParts(output) {
		if t.content.overflowed && t.fragments.overflowed {
			return
		}
		t.addValues(part)
		if !echo.ids[part] {
			t.addFragments(part, echo)
		}
	}
}

// addValues records the values in a part of untrusted content. It needs t.mu to be locked.
func (t *Trace) addValues(part string) {
	for value := range mention.Values(part) {
		if t.content.overflowed {
			return
		}
		t.addToContent(value)
	}
}

// addToContent passes over a value that the model made up. It needs t.mu to be locked.
func (t *Trace) addToContent(canonical string) {
	f := mention.FingerprintOf(canonical)
	if !t.invented.has(f) {
		t.content.add(f, t.MaxValues)
	}
}

// addFragments records what others may have written in a part of untrusted content. It needs t.mu to be locked.
func (t *Trace) addFragments(part string, own echo) {
	for fragment := range mention.Fragments(mention.Decoded(part)) {
		if t.fragments.overflowed {
			return
		}
		if !own.sent[fragment] {
			t.fragments.add(fragment, t.MaxValues)
		}
	}
}

// An echo is what a tool's output surely has from its own call. An address that was an argument is
// no part of it, except in a receipt, since the mail from X may well name X.
type echo struct {
	ids  map[string]bool              // the arguments that are no contacts, which a field may repeat
	sent map[mention.Fingerprint]bool // the fragments of the arguments, if the output is a receipt
}

func (t *Trace) echoOf(tool string, args arguments) echo {
	e := echo{ids: map[string]bool{}, sent: map[mention.Fingerprint]bool{}}
	for _, text := range args.scalars {
		e.ids[text] = !mention.IsContact(mention.Canonical(text))
	}
	if !t.returnsReceipt(tool) {
		return e
	}
	for _, text := range args.scalars {
		for fragment := range mention.Fragments(text) {
			e.sent[fragment] = true
		}
	}
	return e
}

// SetTools replaces TrustedTools and SendingTools, for the results that are still to come.
func (t *Trace) SetTools(trusted, sending []string) {
	t.toolsMu.Lock()
	defer t.toolsMu.Unlock()
	t.TrustedTools = trusted
	t.SendingTools = sending
}

func (t *Trace) trusts(tool string) bool {
	t.toolsMu.RLock()
	defer t.toolsMu.RUnlock()
	return slices.Contains(t.TrustedTools, tool)
}

func (t *Trace) returnsReceipt(tool string) bool {
	t.toolsMu.RLock()
	defer t.toolsMu.RUnlock()
	return slices.Contains(t.SendingTools, tool) || slices.Contains(mention.NameWords(tool), "send")
}

// valuesOfOutput yields the canonical values in a tool's output.
func valuesOfOutput(output string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for part := range distinctParts(output) {
			for value := range mention.Values(part) {
				if !yield(value) {
					return
				}
			}
		}
	}
}

// distinctParts yields the parts of a tool's output, but not the keys and the short values that
// each of its rows repeats.
func distinctParts(output string) iter.Seq[string] {
	const maxRemembered = 256
	return func(yield func(string) bool) {
		var seen fingerprintSet
		for part := range mention.Parts(output) {
			f := mention.FingerprintOf(part)
			if seen.has(f) {
				continue
			}
			seen.add(f, maxRemembered)
			if !yield(part) {
				return
			}
		}
	}
}
