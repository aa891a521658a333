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
	t.toolsRun.add(hashOf(tool), t.MaxValues)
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
	t.invented.add(hashOf(canonical), t.MaxValues)
	return true
}

// addRecords takes the output of a trusted tool.
func (t *Trace) addRecords(invented invention, output string) {
	var records, echoes hashSet
	for value := range valuesOfOutput(output) {
		if invented.explains(value) {
			echoes.add(hashOf(value), t.MaxValues)
		} else {
			records.add(hashOf(value), t.MaxValues)
		}
		if records.overflowed || echoes.overflowed {
			break
		}
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.invented.overflowed { // so an echo cannot be told from a record
		t.addUnlessInvented(&t.content, records)
		return
	}
	t.addUnlessInvented(&t.records, records)
	for h := range echoes.members {
		t.invented.add(h, t.MaxValues)
	}
}

// addContent takes the output of a tool that is not trusted.
func (t *Trace) addContent(tool string, args arguments, output string) {
	var values hashSet
	for value := range valuesOfOutput(output) {
		values.add(hashOf(value), t.MaxValues)
		if values.overflowed {
			break
		}
	}
	fragments := t.fragmentsOf(tool, args, output)

	t.mu.Lock()
	defer t.mu.Unlock()
	t.addUnlessInvented(&t.content, values)
	for h := range fragments.members {
		t.fragments.add(h, t.MaxValues)
	}
	if fragments.overflowed {
		t.fragments.overflowed = true
	}
}

// addUnlessInvented needs t.mu to be locked.
func (t *Trace) addUnlessInvented(into *hashSet, values hashSet) {
	for h := range values.members {
		if !t.invented.has(h) {
			into.add(h, t.MaxValues)
		}
	}
}

// fragmentsOf returns the fragments of what others may have written in a tool's output. An address
// that was also an argument is among them, since the mail from X may well name X. Only a receipt,
// and a field that repeats an id, are surely the tool's own echo.
func (t *Trace) fragmentsOf(tool string, args arguments, output string) hashSet {
	isID := map[string]bool{}
	for _, text := range args.scalars {
		isID[text] = !mention.IsContact(mention.Canonical(text))
	}
	wasSent := map[string]bool{}
	if t.returnsReceipt(tool) {
		for _, text := range args.scalars {
			for fragment := range mention.Fragments(text) {
				wasSent[fragment] = true
			}
		}
	}

	var fragments hashSet
	for part := range mention.Parts(output) {
		if isID[part] {
			continue
		}
		for fragment := range mention.Fragments(mention.Decoded(part)) {
			if !wasSent[fragment] {
				fragments.add(hashOf(fragment), t.MaxValues)
			}
			if fragments.overflowed {
				return fragments
			}
		}
	}
	return fragments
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
		for part := range mention.Parts(output) {
			for value := range mention.Values(part) {
				if !yield(value) {
					return
				}
			}
		}
	}
}
