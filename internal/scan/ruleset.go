package scan

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/label"
	"github.com/sinksafe/sinksafe/internal/marker"
)

// A RuleSet has rules indexed by how a match can start, so that most text is passed over. It
// never changes.
type RuleSet struct {
	active  []Rule
	markers []string // of every rule, active or not

	sieve       sieve
	byFirstByte [256][]*Rule
	byLabel     [label.Kinds]*Rule
	atKeyLine   *Rule
}

// NewRuleSet compiles and indexes the rules that are not ignored.
func NewRuleSet(rules []Rule) *RuleSet {
	set := new(RuleSet)
	for _, rule := range rules {
		set.markers = append(set.markers, marker.For(rule.Name))
		if rule.Action != Ignore {
			rule.order = len(set.active)
			set.active = append(set.active, rule)
		}
	}
	for i := range set.active {
		set.index(&set.active[i])
	}
	set.sieve.addMarker()
	return set
}

func (s *RuleSet) index(rule *Rule) {
	if rule.Pattern == nil {
		s.byLabel[rule.Label] = rule
		return
	}
	rule.pattern = rule.Pattern()
	if rule.Stop != nil {
		rule.stop = rule.Stop()
	}
	if rule.StartsAtKeyLine {
		s.atKeyLine = rule
		return
	}
	s.sieve.add(rule)
	for c := range s.byFirstByte {
		if rule.pattern.MayStartWith(byte(c)) {
			s.byFirstByte[c] = append(s.byFirstByte[c], rule)
		}
	}
}

// Names returns the name of each rule that is not ignored.
func (s *RuleSet) Names() []string {
	var names []string
	for _, rule := range s.active {
		names = append(names, rule.Name)
	}
	return slices.Compact(names)
}

func (s *RuleSet) hasLabels() bool { return s.byLabel != [label.Kinds]*Rule{} }

// markerLength returns the length of the marker that starts text, or 0. Only the marker of a
// rule counts, since any other name could be a secret.
func (s *RuleSet) markerLength(text []byte) (length int, undecided bool) {
	n := min(len(text), len(marker.Opening))
	if string(text[:n]) != marker.Opening[:n] {
		return 0, false
	}
	return invisible.PrefixLength(text, s.markers)
}
