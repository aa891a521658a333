package gate

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/typo"
)

// An index is a policy as a gate holds it. It has the rules for each tool and role, so that the
// others cost a call nothing. Nothing changes it: a reload makes a new one.
type index struct {
	rules        map[audience][]*Rule
	dropsRefused bool
	replaced     chan struct{} // closed when a reload has put another in its place
}

type audience struct {
	tool string
	role string // folded, or everyone
}

// everyone stands for the role in a rule that names none.
const everyone = ""

func newIndex(p Policy, tools []string) *index {
	x := &index{rules: map[audience][]*Rule{}, dropsRefused: p.dropsRefused, replaced: make(chan struct{})}
	for i := range p.rules {
		rule := &p.rules[i]
		for _, tool := range tools {
			if !rule.covers(tool) {
				continue
			}
			for _, role := range rule.foldedRoles {
				key := audience{tool, role}
				x.rules[key] = append(x.rules[key], rule)
			}
		}
	}
	return x
}

// foldRoles returns the roles that a rule may be meant for, in the form that their look-alike
// spellings share. A role with commas may be one, as in a directory's "cn=a,ou=b", or a list
// that lacks its brackets.
func foldRoles(roles []string) []string {
	if roles == nil {
		return []string{everyone}
	}
	isSeparator := func(c rune) bool { return strings.ContainsRune(",;|", c) }
	var folded []string
	for _, role := range roles {
		folded = append(folded, typo.Fold(role))
		for part := range strings.FieldsFuncSeq(role, isSeparator) {
			folded = append(folded, typo.Fold(part))
		}
	}
	slices.Sort(folded)
	folded = slices.Compact(folded)
	return slices.DeleteFunc(folded, func(role string) bool { return role == everyone })
}

// rulesFor returns, once each, the rules for a tool that are or may be for some roles.
func (x *index) rulesFor(tool string, roles []string) []*Rule {
	rules := slices.Clip(x.rules[audience{tool, everyone}]) // so that append copies
	doneRoles := []string{everyone}
	isDone := func(role string) bool { return slices.Contains(doneRoles, role) }
	for _, role := range roles {
		folded := typo.Fold(role)
		ofRole := x.rules[audience{tool, folded}]
		if len(ofRole) == 0 || isDone(folded) {
			continue
		}
		for _, rule := range ofRole {
			isListedAlready := slices.ContainsFunc(rule.foldedRoles, isDone)
			if !isListedAlready {
				rules = append(rules, rule)
			}
		}
		doneRoles = append(doneRoles, folded)
	}
	return rules
}

// batchSize returns how many calls of a turn stand or fall together.
func (x *index) batchSize() int {
	if x.dropsRefused {
		return 1
	}
	return maxCalls
}
