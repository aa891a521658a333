package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	p, ids := Policy{rules: slices.Clone(rules)}, map[string]bool{}
	for i := range p.rules {
		r := &p.rules[i]
		r.id = cmp.Or(r.id, fmt.Sprintf("#%d", i+1))
		err := r.vet()
		if ids[r.id] {
			err = errors.New("another rule has that id")
		}
		if err != nil {
			return Policy{}, r.fault(err)
		}
		ids[r.id] = true
		r.foldedRoles = r.possibleRoles()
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

func (r *Rule) fault(err error) error {
	if r.line > 0 {
		return fmt.Errorf("gate: line %d: rule %s: %w", r.line, r.id, err)
	}
	return fmt.Errorf("gate: rule %s: %w", r.id, err)
}

// atLine adds to a rule's fault the line of the part that has it, if that is known.
func atLine(line int, err error) error {
	if err == nil || line == 0 {
		return err
	}
	return fmt.Errorf("%w (line %d)", err, line)
}

// lineOf returns 0 for a rule that comes from no file.
func lineOf(lines []int, i int) int {
	if i < len(lines) {
		return lines[i]
	}
	return 0
}

func (r *Rule) vet() error {
	switch {
	case r.effect == 0 && r.decide == nil && r.budget == nil:
		return errors.New("it has no effect")
	case len(r.tools) == 0:
		return errors.New(`it names no tool; "*" is every tool`)
	case r.effect != Allowed && r.effect != Confirmed && r.require != nil:
		return errors.New("only a rule that allows or confirms can require")
	}
	for i, name := range r.tools {
		if err := vetTool(name); err != nil {
			return atLine(lineOf(r.toolLines, i), err)
		}
	}
	for i, role := range r.roles {
		if err := vetRole(role); err != nil {
			return atLine(lineOf(r.roleLines, i), err)
		}
	}
	for _, c := range slices.Concat(r.when, r.require) {
		if c.err != nil || c.test == nil {
			return cmp.Or(c.err, errors.New("a condition is empty"))
		}
	}
	if err := cmp.Or(contradictionIn(r.when), contradictionIn(r.require)); err != nil {
		return err
	}
	if r.budget != nil {
		return r.budget.vet()
	}
	return nil
}

func vetTool(name string) error {
	if name == "" || strings.ContainsAny(name, " \t\r\n,;^$|()[]{}?+\\") || strings.Contains(name, ".*") {
		return errors.New("a tool is one name, or a glob with *, and not a list or a regular expression")
	}
	return about("the tool", name, typo.InName(name))
}

func vetRole(role string) error {
	if typo.Fold(role) == "" || strings.Contains(role, "*") || strings.Contains(role, ", ") {
		return errors.New("a role is empty, a glob or a list; leave roles out for everyone")
	}
	return about("the role", role, typo.InName(role))
}

// isFor reports whether the rule is for one of the roles beyond doubt.
func (r *Rule) isFor(roles []string) bool {
	return r.roles == nil || slices.ContainsFunc(r.roles, func(role string) bool { return slices.Contains(roles, role) })
}

func (r *Rule) covers(tool string) bool {
	return slices.ContainsFunc(r.tools, func(glob string) bool { return matchesGlob(glob, tool) })
}

func matchesGlob(glob, name string) bool {
	prefix, rest, wild := strings.Cut(glob, "*")
	name, ok := strings.CutPrefix(name, prefix)
	if !ok || !wild {
		return ok && name == ""
	}
	parts := strings.Split(rest, "*")
	for _, part := range parts[:len(parts)-1] {
		if _, name, ok = strings.Cut(name, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(name, parts[len(parts)-1])
}
