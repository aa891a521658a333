package screen

import (
	"regexp"
	"slices"
	"sync"

	"github.com/sinksafe/sinksafe/internal/dfa"
	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/label"
	"github.com/sinksafe/sinksafe/internal/must"
)

// A Detector names built-in rules: one of these groups, or one rule of [Credentials] such as "jwt".
type Detector string

// The groups. Only Credentials is on by default.
const (
	Credentials Detector = "credentials"
	Emails      Detector = "email"
	Phones      Detector = "phone"
	Cards       Detector = "card"
	IBANs       Detector = "iban"
	ResidentIDs Detector = "resident_id"  // of mainland China
	HighEntropy Detector = "high_entropy" // can only be flagged
)

type rule struct {
	name   string
	group  Detector
	action Action

	// A rule has one of these: a pattern, or a kind of value that its label gives away.
	compiled func() *dfa.DFA
	labelled label.Kind

	// Each of these may be nil.
	startsAfter func(before []byte) bool
	checksum    func(match string) bool           // tried at every length that fits the pattern
	secret      func(match []byte) (from, to int) // the part to mask
	genuine     func(secret string) (bool, error) // tried on the longest match

	truncated func(start []byte) (from int, ok bool) // judges the start of a match that was cut short
	stop      func() *dfa.DFA                        // no match goes on past a match of this

	startsAtKeyLine bool // and not where the sieve says

	stopTable *dfa.DFA
	order     int // the earlier rule names the marker
	table     *dfa.DFA
}

func (r *rule) mayStartWith(c byte) bool {
	return slices.ContainsFunc(r.table.Starts(), func(start dfa.State) bool { return r.table.MayTake(start, c) })
}

// Names returns the name of every rule that r has on.
func (r Redactor) Names() (names []string) {
	if r.rules != nil {
		for _, rule := range r.rules.all {
			names = append(names, rule.name)
		}
	}
	return slices.Compact(names)
}

var builtInOnce = sync.OnceValue(func() []rule { return slices.Concat(credentials(), personalData()) })

func builtIn() []rule { return slices.Clone(builtInOnce()) }

// lazily compiles a built-in pattern when a redactor first needs it.
func lazily(pattern string) func() *dfa.DFA {
	return sync.OnceValue(func() *dfa.DFA { return must.Get(dfa.Compile(pattern)) })
}

// group finds the secret in a match: the first group of the pattern that took part, or all of it.
func group(pattern string) func([]byte) (from, to int) {
	re := regexp.MustCompile(`\A(?:` + pattern + `)\z`)
	return func(match []byte) (from, to int) {
		shown, offsets := invisible.Shown(match)
		at := re.FindSubmatchIndex(shown)
		for i := 2; i < len(at); i += 2 {
			if at[i] >= 0 {
				return offsets[at[i]], offsets[at[i+1]-1] + 1
			}
		}
		return 0, len(match)
	}
}

func surely(f func(string) bool) func(string) (bool, error) {
	return func(s string) (bool, error) { return f(s), nil }
}
