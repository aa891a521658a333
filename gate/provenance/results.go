package provenance

import (
	"iter"
	"slices"

	"github.com/sinksafe/sinksafe/internal/intent"
	"github.com/sinksafe/sinksafe/internal/mention"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const maxToolName = 128

// AddTool takes the output of a tool that the model gave no arguments.
func (t *Trace) AddTool(name, output string) { t.AddResult(name, nil, output) }

// AddResult takes a tool's output with the call's JSON arguments. What the model itself put
// in them gains nothing by coming back, from this call or a later one. If they are not JSON that
// a gate could accept, the output is untrusted.
func (t *Trace) AddResult(name string, arguments []byte, output string) {
	if t == nil {
		return
	}
	given := readArguments(arguments)
	made := t.noteCall(name, given, output)
	if given.readable && slices.Contains(t.trusted, name) {
		t.addRecords(made, output)
	} else {
		t.addContent(name, given, output)
	}
}

// An invention is what the model put in one call that it had from no trusted source.
type invention struct {
	pieces map[string]bool // of all the arguments; true for those of an untrusted value
	cores  map[string]bool // of its untrusted contacts
}

// noteCall records that a tool has run, and which values the model made up for it.
func (t *Trace) noteCall(name string, given arguments, output string) invention {
	var names, scalars []string
	for _, text := range given.names {
		names = append(names, valuesIn(text)...)
	}
	for _, text := range given.scalars {
		scalars = append(scalars, valuesIn(text)...)
	}
	made := invention{pieces: map[string]bool{}, cores: map[string]bool{}}

	t.mu.Lock()
	defer t.mu.Unlock()
	t.remember("tool "+refuse.Clip(name, maxToolName), output)
	t.used.add(keyOf(name), t.limit)
	for i, value := range slices.Concat(names, scalars) {
		untrusted := !t.source(value, intent.Any).trusted()
		if untrusted {
			t.authored.add(keyOf(value), t.limit)
		}
		if i >= len(names) && slices.Contains(t.trusted, name) {
			made.add(value, untrusted)
		}
	}
	return made
}

func (made invention) add(value string, untrusted bool) {
	for piece := range mention.Pieces(value) {
		made.pieces[piece] = made.pieces[piece] || untrusted
	}
	if !untrusted {
		return
	}
	if core := mention.Core(value); core != "" {
		made.cores[core] = true
	}
}

// explains reports whether a tool could have made a canonical value by rewriting the invention.
func (made invention) explains(value string) bool {
	if len(made.cores) > 0 && made.cores[mention.Core(value)] {
		return true
	}
	invented := false
	for piece := range mention.Pieces(value) {
		untrusted, given := made.pieces[piece]
		if !given {
			return false
		}
		invented = invented || untrusted
	}
	return invented
}

// addRecords takes the output of a trusted tool.
func (t *Trace) addRecords(made invention, output string) {
	var records, echoes set
	for value := range valuesOf(output) {
		if made.explains(value) {
			echoes.add(keyOf(value), t.limit)
		} else {
			records.add(keyOf(value), t.limit)
		}
		if records.overflowed || echoes.overflowed {
			break
		}
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.authored.overflowed { // so an echo cannot be told from a record
		t.addUnlessAuthored(&t.others, records)
		return
	}
	t.addUnlessAuthored(&t.records, records)
	for k := range echoes.members {
		t.authored.add(k, t.limit)
	}
}

// addContent takes the output of a tool that is not trusted.
func (t *Trace) addContent(name string, given arguments, output string) {
	var values set
	for value := range valuesOf(output) {
		values.add(keyOf(value), t.limit)
		if values.overflowed {
			break
		}
	}
	fragments := t.fragmentsOf(name, given, output)

	t.mu.Lock()
	defer t.mu.Unlock()
	t.addUnlessAuthored(&t.others, values)
	for k := range fragments.members {
		t.heard.add(k, t.limit)
	}
	t.heard.overflowed = t.heard.overflowed || fragments.overflowed
}

func (t *Trace) addUnlessAuthored(into *set, values set) {
	for k := range values.members {
		if !t.authored.has(k) {
			into.add(k, t.limit)
		}
	}
}

// fragmentsOf returns the fragments of what others may have written in a tool's output. An address
// that was also an argument is among them, since the mail from X may well name X. Only a receipt,
// and a field that repeats an id, are surely the tool's own echo.
func (t *Trace) fragmentsOf(name string, given arguments, output string) set {
	isReceipt := slices.Contains(t.outward, name) || slices.Contains(nameWords(name), "send")
	ids, sent := map[string]bool{}, map[string]bool{}
	for _, text := range given.scalars {
		ids[text] = !mention.IsContact(mention.Canonical(text))
		if isReceipt {
			for fragment := range mention.Fragments(text) {
				sent[fragment] = true
			}
		}
	}
	var fragments set
	for part := range mention.Parts(output) {
		if ids[part] {
			continue
		}
		for fragment := range mention.Fragments(mention.Decoded(part)) {
			if !sent[fragment] {
				fragments.add(keyOf(fragment), t.limit)
			}
			if fragments.overflowed {
				return fragments
			}
		}
	}
	return fragments
}

// valuesOf yields the canonical values in a tool's output.
func valuesOf(output string) iter.Seq[string] {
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
