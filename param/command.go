package param

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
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
	words []word
	rules []Rule
}

// A word is a constant argument or a slot.
type word struct {
	text   string
	isSlot bool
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
	r := &commandRules{line: string(line), rules: slices.Clone(slots)}
	if err := r.parse(); err != nil {
		return Command{}, fmt.Errorf("param: command %q: %w", line, err)
	}
	return Command{r}, nil
}

// MustCommand is like [NewCommand] but panics on error.
func MustCommand(line constant, slots ...Rule) Command { return must.Get(NewCommand(line, slots...)) }

var (
	quotedText = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	rawWord    = regexp.MustCompile(`(?:` + quotedText.String() + `|\S)+`)
)

func (r *commandRules) parse() error {
	slots := 0
	for _, raw := range rawWord.FindAllString(r.line, -1) {
		switch unquoted := quotedText.ReplaceAllString(raw, "q"); {
		case raw == slot:
			slots++
		case strings.Contains(unquoted, slot):
			return fmt.Errorf("in %s, the slot must be a whole argument", raw)
		case strings.ContainsAny(unquoted, `'"`):
			return errors.New("a quote is not closed")
		case strings.ContainsAny(unquoted, "|&;<>$`"):
			return fmt.Errorf("no shell will read %s; put it in quotes to pass it as text", raw)
		}
		text := quotedText.ReplaceAllStringFunc(raw, func(q string) string { return q[1 : len(q)-1] })
		r.words = append(r.words, word{text, raw == slot})
	}
	switch {
	case len(r.words) == 0 || r.words[0].isSlot || r.words[0].text == "":
		return errors.New("it must start with a program")
	case slots != len(r.rules):
		return fmt.Errorf("it has %d slots but %d rules; a {} in quotes is only text", slots, len(r.rules))
	case slices.Contains(r.rules, nil):
		return errors.New("a rule is nil")
	case runsSlot(r.words):
		return errors.New("a slot would be run as code")
	}
	return nil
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
	a := Argv{by: c.r, values: slices.Clone(values), accepted: make([]string, len(values))}
	for i, value := range values {
		if len(value) > maxArgBytes {
			return Argv{}, inSlot(i, refuse.TooLarge("the argument", maxArgBytes))
		}
		if strings.HasPrefix(value, "-") {
			return Argv{}, invalid(i, "must not start with a dash")
		}
		err := checkText(i, value)
		if err != nil {
			return Argv{}, err
		}
		if a.accepted[i], err = c.r.rules[i].Accept(value); err != nil {
			return Argv{}, inSlot(i, err)
		}
	}
	return a, nil
}

// An Argv is the proof that a [Command] bound some values.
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
	args, rest := make([]string, len(a.by.words)), a.accepted
	for i, w := range a.by.words {
		if args[i] = w.text; w.isSlot {
			args[i], rest = rest[0], rest[1:]
		}
	}
	return args
}

// Paths returns the arguments that Dir slots gave, which a jail lets the program read.
func (a Argv) Paths() (paths []string) {
	for i, path := range a.accepted {
		if isDir(a.by.rules[i]) {
			paths = append(paths, path)
		}
	}
	return paths
}

func isDir(rule Rule) bool {
	switch rule.(type) {
	case allowlist.Dir, *allowlist.Dir:
		return true
	}
	return false
}

// Recheck returns a rejection if the name in a Dir slot no longer leads where it
// did. The sink calls it just before the program starts.
func (a Argv) Recheck() error {
	if a.by == nil {
		return refuse.Zero()
	}
	for i, rule := range a.by.rules {
		if isDir(rule) {
			now, err := rule.Accept(a.values[i])
			if err == nil && now != a.accepted[i] {
				err = refuse.Changed()
			}
			if err != nil {
				return inSlot(i, err)
			}
		}
	}
	return nil
}
