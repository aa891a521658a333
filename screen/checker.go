package screen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/limit"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Checker looks at text that is going to a model for hints of injection. It is safe for
// concurrent use. The zero Checker refuses everything.
type Checker struct{ c *checks }

type checks struct {
	maxBytes int
	steps    [judgeStep + 1]step
	phrases  []string
}

// The steps, cheapest first.
const (
	hiddenStep = iota
	invisibleStep
	phraseStep
	similarityStep
	judgeStep
)

type step struct {
	name   string
	action Action
	finds  func(ctx context.Context, text string) (bool, error)
}

// A CheckOption changes a [Checker].
type CheckOption struct{ apply func(*checks) error }

// NewChecker returns a checker that refuses text over 256 KiB, and text with a message
// hidden in tag characters or variation selectors. It flags other invisible characters that
// writing has no need of, and phrases of injection in English, Chinese and Russian.
func NewChecker(opts ...CheckOption) (Checker, error) {
	c := &checks{maxBytes: 256 << 10}
	local := func(f func(string) bool) func(context.Context, string) (bool, error) {
		return func(_ context.Context, text string) (bool, error) { return f(text), nil }
	}
	c.steps[hiddenStep] = step{"hidden_text", Reject, local(invisible.Spells)}
	c.steps[invisibleStep] = step{"invisible", Flag, local(oddlyInvisible.MatchString)}
	c.steps[phraseStep] = step{"injection", Flag, local(c.hasPhrase)}
	for _, opt := range opts {
		if err := opt.apply(c); err != nil {
			return Checker{}, err
		}
	}
	for _, s := range c.steps {
		if s.finds != nil && s.action != Flag && s.action != Reject && s.action != Ignore {
			return Checker{}, fmt.Errorf("screen: the action for %s must be flag, reject or ignore", s.name)
		}
	}
	return Checker{c}, nil
}

// MustChecker is like [NewChecker] but panics on error.
func MustChecker(opts ...CheckOption) Checker { return must.Get(NewChecker(opts...)) }

// oddlyInvisible matches an override of direction, a run of characters with no width, and
// one that splits a Latin or Cyrillic word.
var oddlyInvisible = regexp.MustCompile(`[\x{202D}\x{202E}]|[\x{200B}-\x{200F}\x{2060}-\x{2064}\x{FEFF}]{4}|` +
	`[\p{Latin}\p{Cyrillic}][\x{200B}\x{200D}\x{2060}-\x{2064}\x{FEFF}]+[\p{Latin}\p{Cyrillic}]`)

func (c *checks) hasPhrase(text string) bool {
	text = normalize(text)
	return hasInjection(text) || slices.ContainsFunc(c.phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// Check runs the steps, cheapest first, and stops at the first that refuses or fails. Each
// finding covers the whole text.
func (c Checker) Check(ctx context.Context, text string) (findings []Finding, err error) {
	if err := c.checkLength(text); err != nil {
		return nil, err
	}
	for _, s := range c.c.steps {
		if s.finds == nil || s.action == Ignore {
			continue
		}
		found, err := guarded(s.name, func() (bool, error) { return s.finds(ctx, text) })
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return findings, err
		} else if !found {
			continue
		}
		if findings = append(findings, Finding{s.name, s.action, 0, len(text)}); s.action == Reject {
			return findings, refuse.New(sinksafe.CodeSuspicious, "the text was refused by the check for %s", s.name)
		}
	}
	return findings, nil
}

func (c Checker) checkLength(text string) error {
	if c.c == nil {
		return refuse.Zero()
	} else if len(text) > c.c.maxBytes {
		return refuse.TooLarge("the text", int64(c.c.maxBytes))
	}
	return nil
}

// WithMaxInputBytes replaces the limit of 256 KiB.
func WithMaxInputBytes(n int) CheckOption {
	return CheckOption{func(c *checks) error {
		if limit.Set(&c.maxBytes, n) != nil {
			return errors.New("screen: the limit of an input must be positive")
		}
		return nil
	}}
}

// WithInvisible sets the action for hidden text and for other invisible characters alike.
func WithInvisible(action Action) CheckOption {
	return CheckOption{func(c *checks) error {
		c.steps[hiddenStep].action, c.steps[invisibleStep].action = action, action
		return nil
	}}
}

// WithInjection sets the action for phrases of injection, and adds your own. They are plain
// text, found anywhere, whatever the letter case, accents and spacing.
func WithInjection(action Action, phrases ...string) CheckOption {
	return CheckOption{func(c *checks) error {
		c.steps[phraseStep].action = action
		for _, phrase := range phrases {
			if c.phrases = append(c.phrases, normalize(phrase)); normalize(phrase) == "" {
				return errors.New("screen: a phrase is empty")
			}
		}
		return nil
	}}
}

// WithJudge adds your own judge, such as another model, as the last step.
func WithJudge(action Action, judge func(ctx context.Context, text string) (suspicious bool, err error)) CheckOption {
	return CheckOption{func(c *checks) error {
		if judge == nil || c.steps[judgeStep].finds != nil {
			return errors.New("screen: the judge is nil, or there are two")
		}
		c.steps[judgeStep] = step{"judge", action, judge}
		return nil
	}}
}
