// Package screen looks for secrets, personal data and hints of prompt injection in text.
//
// It is a mitigation, and mints no proof. It finds what has a known shape or a label; a
// model that is told to spell a secret out, or an attacker who rewords, gets past it.
//
//	redactor, err := screen.NewRedactor() // masks credentials
//	clean, err := redactor.Redact(text)
//	w := redactor.NewWriter(response)     // the same for a stream
//
// A [Checker] screens input, and a [Screen] puts both around a model. docs/screen.md has
// the detectors and the format of a rules file.
package screen

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/label"
	"github.com/sinksafe/sinksafe/internal/marker"
	"github.com/sinksafe/sinksafe/internal/must"
)

// An Action is what a rule does about a match.
type Action string

// The actions.
const (
	Mask   Action = "mask"   // put [REDACTED:rule] in its place
	Reject Action = "reject" // refuse the text
	Flag   Action = "flag"   // only report it
	Ignore Action = "ignore" // do not look for it
)

// A Finding says where a rule matched, in bytes of the input. It never holds the text.
type Finding struct {
	Rule   string `json:"rule"`
	Action Action `json:"action"`
	Start  int    `json:"start"`
	End    int    `json:"end"`
}

// A Redactor masks what its rules match. It is safe for concurrent use. The zero Redactor
// refuses everything.
type Redactor struct {
	rules   *ruleSet
	observe func(Finding)
}

// A ruleSet is indexed by how a match can start, so that most text is passed over.
type ruleSet struct {
	all     []rule
	byFirst [256][]*rule
	sieve   sieve
	byLabel [label.Kinds]*rule
	keyTail *rule
	markers []string
}

// NewRedactor returns a redactor that masks credentials, and does what the options add.
func NewRedactor(opts ...Option) (Redactor, error) {
	s := &ruleSet{all: builtIn()}
	for _, opt := range opts {
		if err := opt.apply(s); err != nil {
			return Redactor{}, err
		}
	}
	for _, r := range s.all {
		s.markers = append(s.markers, marker.For(r.name))
	}
	s.sieve.addMarker()
	s.all = slices.DeleteFunc(s.all, func(r rule) bool { return r.action == Ignore })
	for i := range s.all {
		r := &s.all[i]
		r.order = i
		s.index(r)
	}
	return Redactor{rules: s}, nil
}

// MustRedactor is like [NewRedactor] but panics on error.
func MustRedactor(opts ...Option) Redactor { return must.Get(NewRedactor(opts...)) }

func (s *ruleSet) index(r *rule) {
	if r.compiled == nil {
		s.byLabel[r.labelled] = r
		return
	}
	r.table = r.compiled()
	if r.stop != nil {
		r.stopTable = r.stop()
	}
	if r.startsAtKeyLine {
		s.keyTail = r
		return
	}
	s.sieve.add(r)
	for c := range s.byFirst {
		if r.mayStartWith(byte(c)) {
			s.byFirst[c] = append(s.byFirst[c], r)
		}
	}
}

func (s *ruleSet) hasLabels() bool { return s.byLabel != [label.Kinds]*rule{} }

// named returns the first rule of a name that s has.
func (s *ruleSet) named(name string) *rule {
	i := slices.IndexFunc(s.all, func(r rule) bool { return r.name == name })
	return &s.all[i]
}

// Observed returns a redactor that also tells f of each finding. It is cheap enough to
// make for each text.
func (r Redactor) Observed(f func(Finding)) Redactor {
	if earlier := r.observe; earlier != nil {
		return Redactor{r.rules, func(found Finding) { earlier(found); f(found) }}
	}
	return Redactor{r.rules, f}
}

// Redact returns text with one marker for each match, or for matches that overlap or
// touch. All else stays byte for byte, and so does a marker. If a rule rejects or fails,
// it returns no text.
func (r Redactor) Redact(text string) (string, error) {
	return r.redact(text, nil)
}

// redact also masks the matches that were found with more than text in view.
func (r Redactor) redact(text string, known []match) (string, error) {
	var out strings.Builder
	w := r.newWriter(&out)
	w.text = w.padding.Strip([]byte(text), true)
	for _, m := range known {
		w.matches = append(w.matches, match{m.rule, w.padding.Stripped(m.start), w.padding.Stripped(m.end)})
	}
	end := w.find(nil, true)
	if w.err != nil {
		return "", w.err
	}
	if len(w.matches) == 0 {
		return text, nil
	}
	w.emit(end)
	if w.err != nil {
		return "", w.err
	}
	return out.String(), nil
}

// Find returns the findings in order. After one that rejects, it returns the refusal too.
func (r Redactor) Find(text string) (findings []Finding, err error) {
	_, err = r.Observed(func(f Finding) { findings = append(findings, f) }).Redact(text)
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Start, b.Start) })
	return findings, err
}

// NewWriter is [Redactor.Redact] for a stream. Its output is the same however the input is
// split, and has no byte of a match. It holds back only what could still become one, and
// at most 16 KiB: what a pattern of yours leaves undecided for longer counts as a match.
// Close writes the rest, and leaves w open.
//
// The writer is not safe for concurrent use. After an error it writes nothing more.
func (r Redactor) NewWriter(w io.Writer) io.WriteCloser { return r.newWriter(w) }

func (r Redactor) newWriter(w io.Writer) *writer {
	return &writer{scanner: scanner{rules: r.rules}, to: w, observe: r.observe, maskedTo: -1}
}
