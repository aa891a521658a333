package param

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/argv"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxArgBytes is half of what Linux allows one argument.
const maxArgBytes = 64 << 10

// A Rule decides what may fill one slot of a [Command]. It returns the argument
// to pass, or a rejection. schema.Pattern, and allowlist's Set, Map[string], Dir
// and Hosts, are rules.
type Rule interface {
	Accept(value string) (string, error)
}

// A Command is the policy for one program with fixed options. It keeps a value
// from becoming an option or a second argument. What the program makes of that
// value, such as @file or +cmd, is for the slot's rule to limit.
type Command struct{ r *commandRules }

type commandRules struct {
	line  string
	words []argv.Word
	rules []Rule // one for each slot
}

// NewCommand returns the policy for a line such as "git log --oneline {} --",
// with one rule for each {}. Spaces separate arguments, and single or double
// quotes keep one together. No shell reads the line, so nothing is expanded and
// there are no escapes. A slot is always one whole argument.
//
// It is an error if a well-known interpreter would run a slot as code, as in
// "sh -c {}" or "python3 {}". That is a lint and not a guarantee: many other
// programs can be made to run an argument.
func NewCommand(line constant, slots ...Rule) (Command, error) {
	r, err := newCommandRules(string(line), slices.Clone(slots))
	if err != nil {
		return Command{}, fmt.Errorf("param: command %q: %w", line, err)
	}
	return Command{r}, nil
}

// MustCommand is like [NewCommand] but panics on error.
func MustCommand(line constant, slots ...Rule) Command { return must.Get(NewCommand(line, slots...)) }

func newCommandRules(line string, rules []Rule) (*commandRules, error) {
	words, err := argv.Parse(line)
	if err != nil {
		return nil, err
	}
	if slots := argv.CountSlots(words); slots != len(rules) {
		return nil, fmt.Errorf("it has %d slots but %d rules; a {} in quotes is only text", slots, len(rules))
	}
	if slices.Contains(rules, nil) {
		return nil, errors.New("a rule is nil")
	}
	if argv.RunsSlot(words) {
		return nil, errors.New("a slot would be run as code")
	}
	return &commandRules{line: line, words: words, rules: rules}, nil
}

// String returns the line as it was written.
func (c Command) String() string {
	if c.r == nil {
		return ""
	}
	return c.r.line
}

// Bind takes one value for each slot. A value must pass its rule, must not start
// with a dash, and is limited to 64 KiB.
func (c Command) Bind(values ...string) (Argv, error) {
	if c.r == nil {
		return Argv{}, refuse.Zero()
	}
	if len(values) != len(c.r.rules) {
		return Argv{}, wrongCount(len(values), len(c.r.rules))
	}
	accepted := make([]string, len(values))
	for i, value := range values {
		arg, err := c.r.accept(i, value)
		if err != nil {
			return Argv{}, err
		}
		accepted[i] = arg
	}
	return Argv{by: c.r, values: slices.Clone(values), accepted: accepted}, nil
}

// accept returns the argument to pass for the value of slot i.
func (r *commandRules) accept(i int, value string) (string, error) {
	if len(value) > maxArgBytes {
		return "", inSlot(i, refuse.TooLarge("the argument", maxArgBytes))
	}
	if strings.HasPrefix(value, "-") { // argument injection
		return "", invalid(i, "must not start with a dash")
	}
	if err := checkText(i, value); err != nil {
		return "", err
	}
	arg, err := r.rules[i].Accept(value)
	if err != nil {
		return "", inSlot(i, err)
	}
	return arg, nil
}

// An Argv is the proof that a [Command] bound some values. It guarantees that the program and
// its options are those of the constant line, and that each value is one whole argument, which
// its rule accepted and which the model did not start with a dash.
//
// It does not promise that the program treats an argument as mere data, nor that a file which
// an argument names stays the same once the program has started.
type Argv struct {
	by               *commandRules
	values, accepted []string // for each slot, before and after its rule
}

// Policy returns the policy that made a.
func (a Argv) Policy() Command { return Command{a.by} }

// Args returns the program and its arguments.
func (a Argv) Args() []string {
	if a.by == nil {
		return nil
	}
	return argv.Fill(a.by.words, a.accepted)
}

// Paths returns the arguments that Dir slots gave, which a jail lets the program read.
func (a Argv) Paths() []string {
	var paths []string
	for i, path := range a.accepted {
		if isDir(a.by.rules[i]) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Recheck returns a rejection if the name in a Dir slot no longer leads where it
// did. The sink calls it just before the program starts.
func (a Argv) Recheck() error {
	if a.by == nil {
		return refuse.Zero()
	}
	for i, rule := range a.by.rules {
		if !isDir(rule) {
			continue
		}
		path, err := rule.Accept(a.values[i])
		if err != nil {
			return inSlot(i, err)
		}
		if path != a.accepted[i] {
			return inSlot(i, refuse.Changed())
		}
	}
	return nil
}

func isDir(rule Rule) bool {
	switch rule.(type) {
	case allowlist.Dir, *allowlist.Dir:
		return true
	}
	return false
}
