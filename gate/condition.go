package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/sinksafe/sinksafe/internal/config"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/typo"
	"github.com/sinksafe/sinksafe/schema"
)

// A Condition tests a call's arguments. It is met, unmet or in doubt, and doubt counts
// against the call; see [Rule.When].
//
// Most take a path: "a.b" is the field b of a, and "to[]" is every element of to. A value
// that is missing, null or an empty list is in doubt, unless the path ends in "?". So is a
// value of the wrong type. A condition that nothing could meet is an error from [NewPolicy],
// or from [New] if it takes the tool's schema to tell.
type Condition struct {
	test   func(context.Context, Request) (outcomes, error)
	demand string // for the model
	err    error

	// The rest is for the checks at load.
	path    path                       // what it reads, if that is one path
	judge   func(*data.Value) outcomes // of one value there
	kinds   []data.Kind                // that can meet it, the usual one first
	choices []data.Value               // of OneOf
	lists   []config.Misreading        // of one_of in a file
	pattern bool                       // it is a Matches
	bound   *bound
	negated bool
	line    int // in a file
}

var (
	textKinds   = []data.Kind{data.String}
	numberKinds = []data.Kind{data.Number, data.String}
	scalarKinds = []data.Kind{data.String, data.Number, data.Bool}
)

// at returns the condition that judges each value at a path.
func at(written, demand string, kinds []data.Kind, judge func(*data.Value) outcomes) Condition {
	p, err := parsePath(written)
	return Condition{
		test:   func(_ context.Context, req Request) (outcomes, error) { return p.each(req.args.tree, judge), nil },
		demand: strings.TrimSuffix(written, "?") + " must " + demand,
		err:    err,
		path:   p,
		judge:  judge,
		kinds:  kinds,
	}
}

// failing returns c with a fault, if err is one and c has none yet.
func (c Condition) failing(err error) Condition {
	c.err = cmp.Or(c.err, err)
	return c
}

// about names the text in which package typo has found something.
func about(what, text string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %q %w", what, text, err)
}

func onText(judge func(string) outcomes) func(*data.Value) outcomes {
	return func(v *data.Value) outcomes {
		if v.Kind != data.String {
			return inDoubt
		}
		return judge(v.Text)
	}
}

// Matches is met by a string that the regular expression matches as a whole. One that misses
// it only by letter case, the space around it, a line break, invisible characters or its
// Unicode form is in doubt. So is one that misses it only by spaces beside a |, or by another
// language's delimiters, as in /main/.
func Matches(path, re string) Condition {
	return matches(path, re).failing(about("the pattern", re, cmp.Or(typo.Quotes(re), typo.InPattern(re, true))))
}

func matches(path, re string) Condition {
	pattern, err := schema.NewPattern(re)
	lenient := sync.OnceValue(func() schema.Pattern {
		p, _ := schema.NewPattern("(?is)" + re) // valid if re is
		return p
	})
	var meant []schema.Pattern
	for _, reading := range typo.PatternReadings(re) {
		p, _ := schema.NewPattern("(?is)" + reading) // if it is invalid, it matches nothing
		meant = append(meant, p)
	}
	paddings := typo.PatternPaddings(re)
	c := at(path, "match "+refuse.Clip(re, 200), textKinds, onText(func(s string) outcomes {
		if pattern.Match(s) {
			return met
		}
		for _, spelling := range spellings(s) {
			matchesReading := func(p schema.Pattern) bool { return p.Match(spelling) }
			matchesPadded := func(pad typo.Padding) bool { return lenient().Match(pad.Before + spelling + pad.After) }
			if lenient().Match(spelling) || slices.ContainsFunc(meant, matchesReading) || slices.ContainsFunc(paddings, matchesPadded) {
				return inDoubt
			}
		}
		return unmet
	}))
	c.pattern = true
	return c.failing(err)
}

// spellings returns a text and what a tool could make of it, other than by letter case.
func spellings(text string) []string {
	trimmed := strings.TrimSpace(text)
	return slices.Compact([]string{text, trimmed, norm.NFC.String(trimmed), typo.Plain(text), norm.NFD.String(trimmed)})
}

// OneOf is met by one of the values. Numbers are compared by value, as for [AtMost]. A string
// that differs from one only by letter case, the space around it, invisible characters or its
// Unicode form is in doubt.
func OneOf[V ~string | ~bool | Number](path string, values ...V) Condition {
	var choices []data.Value
	var err error
	for _, value := range values {
		text := fmt.Sprint(value)
		choices = append(choices, data.Value{Kind: data.String, Text: text})
		err = cmp.Or(err, about("the value", text, cmp.Or(typo.Quotes(text), typo.Hidden(text, true))))
	}
	return oneOf(path, choices).failing(err)
}

func oneOf(path string, choices []data.Value) Condition {
	var names []string
	for _, choice := range choices {
		names = append(names, choice.Text)
	}
	c := at(path, "be one of "+refuse.List(names), scalarKinds, newChoiceSet(choices).judge)
	c.choices = choices
	if len(choices) == 0 {
		return c.failing(errors.New("the set is empty"))
	}
	return c
}

// Not is met by a value that does not meet c. What is in doubt for c is in doubt for it too.
func Not(c Condition) Condition {
	if c.test == nil {
		return c
	}
	opposite := c
	opposite.demand = strings.Replace(c.demand, " must ", " must not ", 1)
	opposite.negated = !c.negated
	opposite.test = func(ctx context.Context, req Request) (outcomes, error) {
		found, err := c.test(ctx, req)
		return found.negated(), err
	}
	if c.judge != nil {
		opposite.judge = func(v *data.Value) outcomes { return c.judge(v).negated() }
	}
	return opposite
}

// Func is met if f says so, and is for what only the application knows, such as whether the
// principal owns an order. T is the type of the tool's arguments. demand tells the model
// what is wanted. An error, a panic or arguments of another type are a refusal.
func Func[T any](demand string, f func(ctx context.Context, who Identity, args T) (bool, error)) Condition {
	return Condition{demand: demand, test: func(ctx context.Context, req Request) (outcomes, error) {
		args, ok := req.args.value().(T)
		if !ok {
			return 0, fmt.Errorf("the arguments of %s are not a %T", req.Tool, args)
		}
		ok, err := contain.Call(func() (bool, error) { return f(ctx, req.Identity, args) })
		return outcomeOf(ok), err
	}}
}
