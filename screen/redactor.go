package screen

import (
	"cmp"
	"io"
	"slices"

	"github.com/sinksafe/sinksafe/internal/detect"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/scan"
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
//
// Its output has no byte of a match that is to be masked. It does not promise that the output
// has no secret: one with neither a known shape nor a label goes through.
type Redactor struct {
	rules  *scan.RuleSet
	report scan.Report // or nil
}

// NewRedactor returns a redactor that masks credentials, and does what the options add.
func NewRedactor(opts ...Option) (Redactor, error) {
	rules := detect.BuiltIn()
	for _, opt := range opts {
		changed, err := opt.apply(rules)
		if err != nil {
			return Redactor{}, err
		}
		rules = changed
	}
	return Redactor{rules: scan.NewRuleSet(rules)}, nil
}

// MustRedactor is like [NewRedactor] but panics on error.
func MustRedactor(opts ...Option) Redactor { return must.Get(NewRedactor(opts...)) }

// Names returns the name of every rule that r has on.
func (r Redactor) Names() []string {
	if r.rules == nil {
		return nil
	}
	return r.rules.Names()
}

// Observed returns a redactor that also tells f of each finding. It is cheap enough to
// make for each text.
func (r Redactor) Observed(f func(Finding)) Redactor {
	if f == nil {
		return r
	}
	earlier := r.report
	report := func(m scan.Match) {
		if earlier != nil {
			earlier(m)
		}
		f(Finding{Rule: m.Rule.Name, Action: Action(m.Rule.Action), Start: m.Start, End: m.End})
	}
	return Redactor{rules: r.rules, report: report}
}

// unobserved returns a redactor with the same rules that tells nobody of its findings.
func (r Redactor) unobserved() Redactor { return Redactor{rules: r.rules} }

// Redact returns text with one marker for each match, or for matches that overlap or
// touch. All else stays byte for byte, and so does a marker. If a rule rejects or fails,
// it returns no text.
func (r Redactor) Redact(text string) (string, error) {
	return scan.Text(r.rules, text, r.report)
}

// RedactJSON redacts each string, name and number of one JSON value, with its escapes
// decoded, and keeps all else byte for byte. A name can give its value away, as in [Redactor.Redact].
// A number that is masked becomes a string, and a name gets a count so that it stays unique.
// A finding's offsets are the whole token's.
func (r Redactor) RedactJSON(document []byte) ([]byte, error) {
	return scan.JSON(r.rules, document, r.report)
}

// Find returns the findings in order. After one that rejects, it returns the refusal too.
func (r Redactor) Find(text string) ([]Finding, error) {
	var findings []Finding
	collecting := r.Observed(func(f Finding) { findings = append(findings, f) })
	_, err := collecting.Redact(text)
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Start, b.Start) })
	return findings, err
}

// NewWriter is [Redactor.Redact] for a stream. Its output is the same however the input is
// split, and has no byte of a match. It holds back only what could still become one, and
// at most 16 KiB, not counting the NULs of UTF-16: what a pattern of yours leaves undecided
// for longer counts as a match. Close writes the rest, and leaves w open.
//
// The writer is not safe for concurrent use. After an error it writes nothing more.
func (r Redactor) NewWriter(w io.Writer) io.WriteCloser {
	return scan.NewStream(r.rules, w, r.report)
}
