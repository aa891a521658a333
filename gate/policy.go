package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/condition"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// A Policy is a set of rules that have been checked. The zero Policy denies everything.
type Policy struct {
	rules        []Rule
	dropsRefused bool
	examples     []example // of a file
}

// NewPolicy returns an error if a rule is malformed.
func NewPolicy(rules ...Rule) (Policy, error) {
	p := Policy{rules: slices.Clone(rules)}
	isTaken := map[string]bool{}
	for i := range p.rules {
		rule := &p.rules[i]
		if rule.id == "" {
			rule.id = fmt.Sprintf("#%d", i+1)
		}
		if isTaken[rule.id] {
			return Policy{}, rule.fault(errors.New("another rule has that id"))
		}
		isTaken[rule.id] = true
		if err := rule.validate(); err != nil {
			return Policy{}, rule.fault(err)
		}
		rule.foldedRoles = foldRoles(rule.roles)
	}
	return p, nil
}

// MustPolicy is like [NewPolicy] but panics on error.
func MustPolicy(rules ...Rule) Policy { return must.Get(NewPolicy(rules...)) }

// DroppingRefused returns the policy under which a refused call does not stop the others
// of its batch.
func (p Policy) DroppingRefused() Policy {
	p.dropsRefused = true
	return p
}

// validate makes the checks that need no knowledge of a gate's tools.
func (r *Rule) validate() error {
	switch {
	case r.effect == noOpinion && r.decide == nil && r.budget == nil:
		return errors.New("it has no effect")
	case len(r.tools) == 0:
		return errors.New(`it names no tool; "*" is every tool`)
	case r.require != nil && !r.effect.permits():
		return errors.New("only a rule that allows or confirms can require")
	case !r.approvers.isAnyone() && r.effect != Confirmed && r.decide == nil:
		return errors.New("only a rule that confirms can have approvers")
	}
	for i, name := range r.tools {
		if err := validateToolName(name); err != nil {
			return atLine(lineOf(r.toolLines, i), err)
		}
	}
	for i, role := range r.roles {
		if err := validateRole(role); err != nil {
			return atLine(lineOf(r.roleLines, i), err)
		}
	}
	for _, role := range slices.Concat(r.approvers.Roles...) {
		if err := validateRole(role); err != nil {
			return fmt.Errorf("its approvers: %w", err)
		}
	}
	if err := validateConditions(r.when); err != nil {
		return err
	}
	if err := validateConditions(r.require); err != nil {
		return err
	}
	if r.budget != nil {
		return r.budget.validate()
	}
	return nil
}

// listOrRegexpSyntax has the characters that show a tool's name to be meant as something else.
const listOrRegexpSyntax = " \t\r\n,;^$|()[]{}?+\\"

func validateToolName(name string) error {
	if name == "" {
		return errors.New("a tool's name is empty")
	}
	if strings.ContainsAny(name, listOrRegexpSyntax) || strings.Contains(name, ".*") {
		return errors.New("a tool is one name, or a glob with *, and not a list or a regular expression")
	}
	return typoIn("the tool", name, typo.InName(name))
}

func validateRole(role string) error {
	switch {
	case typo.Fold(role) == "":
		return errors.New("a role is empty; leave roles out for everyone")
	case strings.Contains(role, "*"):
		return fmt.Errorf("the role %q is a glob; leave roles out for everyone", role)
	case strings.Contains(role, ", "):
		return fmt.Errorf("the role %q is a list; give each role on its own", role)
	}
	return typoIn("the role", role, typo.InName(role))
}

// validateConditions takes conditions that one call must meet together.
func validateConditions(conditions []Condition) error {
	for _, c := range conditions {
		if c.err != nil {
			return c.err
		}
		if c.isZero() {
			return errors.New("a condition is empty")
		}
	}
	last, err := condition.FindContradiction(testsOf(conditions))
	if err != nil {
		return atLine(conditions[last].line, err)
	}
	return nil
}

func testsOf(conditions []Condition) []condition.Test {
	var tests []condition.Test
	for _, c := range conditions {
		tests = append(tests, c.test)
	}
	return tests
}

// fault names the rule that has an error, with its line if it comes from a file.
func (r *Rule) fault(err error) error {
	line := r.line
	if part, isOfPart := errors.AsType[partError](err); isOfPart {
		line = part.line
	}
	if line > 0 {
		return fmt.Errorf("gate: line %d: rule %s: %w", line, r.id, err)
	}
	return fmt.Errorf("gate: rule %s: %w", r.id, err)
}

// atLine adds to a rule's error the line of the part that has it, if that is known.
func atLine(line int, err error) error {
	if line == 0 {
		return err
	}
	return partError{err, line}
}

// A partError has a line for [Rule.fault] to give in place of the rule's first.
type partError struct {
	error
	line int
}

func (e partError) Unwrap() error { return e.error }

// lineOf returns 0 for a rule that comes from no file.
func lineOf(lines []int, i int) int {
	if i < len(lines) {
		return lines[i]
	}
	return 0
}

// typoIn names the text in which package typo has found a fault. It returns nil for none.
func typoIn(what, text string, fault error) error {
	if fault == nil {
		return nil
	}
	return fmt.Errorf("%s %q %w", what, text, fault)
}
