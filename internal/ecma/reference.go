package ecma

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Backreferences differ in two ways between ECMA-262 and regexp2: one to a group that has not
// matched is empty and does not fail, and each round of a repeat forgets its groups.

var referenceEscape = regexp.MustCompile(`^(?:([1-9][0-9]*)|k<([\pL_$][\pL\pN_$]*)>)`)

// backreference reads what follows a backslash if that is a reference, and otherwise returns "".
func (p *parser) backreference() string {
	parts := p.takeMatch(referenceEscape)
	if parts == nil {
		return ""
	}
	reference := parts[1] + parts[2]
	p.needsBacktracking = true
	if p.isFirst {
		p.references = append(p.references, reference)
	}
	return fmt.Sprintf(`(?(g%d)\k<g%[1]d>|)`, p.groupNumber(reference))
}

// groupNumber returns the group that a number or a name stands for, or 0 unless there is exactly one.
func (p *parser) groupNumber(reference string) int {
	if number, err := strconv.Atoi(reference); err == nil && number <= len(p.allGroups) {
		return number
	}
	i := slices.Index(p.allGroups, reference)
	if slices.Contains(p.allGroups[i+1:], reference) {
		return 0
	}
	return i + 1
}

// forgettingGroups returns an atom that is to be repeated, such that each round first forgets
// what the groups within it have captured.
func (p *parser) forgettingGroups(atom string, groupsBefore int) string {
	var forget strings.Builder
	for _, number := range p.referenced {
		if groupsBefore < number && number <= len(p.groups) {
			fmt.Fprintf(&forget, `(?(g%d)(?<-g%[1]d>)|)`, number)
		}
	}
	switch {
	case forget.Len() == 0:
		return atom
	case p.readsBackwards:
		return "(?:" + atom + forget.String() + ")"
	}
	return "(?:" + forget.String() + atom + ")"
}
