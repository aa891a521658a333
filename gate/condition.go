package gate

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/condition"
	"github.com/sinksafe/sinksafe/internal/config"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// A Condition tests a call's arguments. It is met, unmet or in doubt, and doubt counts
// against the call; see [Rule.When].
//
// Most take a path: "a.b" is the field b of a, and "to[]" is every element of to. A value
// that is missing, null or an empty list is in doubt, unless the path ends in "?". So is a
// value of the wrong type. A condition that nothing could meet is an error from [NewPolicy],
// or from [New] if it takes the tool's schema to tell.
type Condition struct {
	test condition.Test
	// custom is the function of a [Func], and stands in for the test's own.
	custom func(context.Context, Request) (bool, error)
	// err says why the condition is malformed. NewPolicy returns it.
	err error

	// These are set for a condition from a file.
	line        int
	misreadings []config.Misreading // of its one_of
}

func conditionOf(test condition.Test, err error) Condition { return Condition{test: test, err: err} }

// failing returns c as malformed, if err is not nil and c is not so already.
func (c Condition) failing(err error) Condition {
	c.err = cmp.Or(c.err, err)
	return c
}

func (c Condition) isZero() bool { return c.custom == nil && c.test.Reads.Steps == nil }

// Matches is met by a string that the regular expression matches as a whole. One that misses
// it only by letter case, the space around it, a line break, invisible characters or its
// Unicode form is in doubt. So is one that misses it only by spaces beside a |, or by another
// language's delimiters, as in /main/.
func Matches(path, re string) Condition {
	const quoted = true
	fault := cmp.Or(typo.Quotes(re), typo.InPattern(re, quoted))
	return conditionOf(condition.Matches(path, re)).failing(typoIn("the pattern", re, fault))
}

// OneOf is met by one of the values. Numbers are compared by value, as for [AtMost]. A string
// that differs from one only by letter case, the space around it, invisible characters or its
// Unicode form is in doubt.
func OneOf[V ~string | ~bool | Number](path string, values ...V) Condition {
	const quoted = true
	var choices []data.Value
	var firstTypo error
	for _, value := range values {
		text := fmt.Sprint(value)
		choices = append(choices, data.Value{Kind: data.String, Text: text})
		fault := cmp.Or(typo.Quotes(text), typo.Hidden(text, quoted))
		firstTypo = cmp.Or(firstTypo, typoIn("the value", text, fault))
	}
	return conditionOf(condition.OneOf(path, choices)).failing(firstTypo)
}

// A Number is a bound or a choice. It is taken as the decimal that it prints as.
type Number interface{ int | int64 | uint64 | float64 }

// AtMost is met by a number up to limit, or a string that is exactly one. It compares
// exactly, and a number that a float64 would round to the other side is in doubt. Negative
// numbers are below any limit, so bound an amount from both sides.
func AtMost[N Number](path string, limit N) Condition {
	return conditionOf(condition.Bounded(path, condition.AtMost, fmt.Sprint(limit)))
}

// AtLeast is like [AtMost], for a number from limit on.
func AtLeast[N Number](path string, limit N) Condition {
	return conditionOf(condition.Bounded(path, condition.AtLeast, fmt.Sprint(limit)))
}

// Above is like [AtMost], for a number greater than limit.
func Above[N Number](path string, limit N) Condition {
	return conditionOf(condition.Bounded(path, condition.Above, fmt.Sprint(limit)))
}

// Below is like [AtMost], for a number less than limit.
func Below[N Number](path string, limit N) Condition {
	return conditionOf(condition.Bounded(path, condition.Below, fmt.Sprint(limit)))
}

// HostIn is met by a URL that hosts accepts. One that clients or servers could read in two
// ways is in doubt: one that does not parse, a listed host under another scheme or port or by
// another name for its address, and a path such as /Admin, //admin or /x/..;/admin.
func HostIn(path string, hosts allowlist.Hosts) Condition {
	return conditionOf(condition.Text(path, "be a URL of a listed host", access.Read(hosts).Match))
}

// PathIn is met by a file's name that dir accepts; a relative one is taken from dir. A name
// that leaves dir by "..", or may come into it by a symlink, is in doubt. The tool must still
// use a sink, or the file can change after the check.
func PathIn(path string, dir allowlist.Dir) Condition {
	return conditionOf(condition.Text(path, "be a file in the listed folder", access.Read(dir).Contains))
}

// RecipientsIn is met if r accepts each address at the path, such as "to" or "message.to",
// and in the fields to, cc and bcc beside it, in any letter case. Each may be a string or a
// list. A text that does not parse is in doubt. So is one whose display name holds another
// address, and another address of a listed inbox, such as one with a +tag.
func RecipientsIn(path string, r allowlist.Recipients) Condition {
	return conditionOf(condition.Recipients(path, access.Read(r).Match))
}

// Not is met by a value that does not meet c. What is in doubt for c is in doubt for it too.
func Not(c Condition) Condition {
	c.test = c.test.Not()
	return c
}

// Func is met if f says so, and is for what only the application knows, such as whether the
// principal owns an order. T is the type of the tool's arguments. demand tells the model
// what is wanted. An error, a panic or arguments of another type are a refusal.
func Func[T any](demand string, f func(ctx context.Context, who Identity, args T) (bool, error)) Condition {
	custom := func(ctx context.Context, request Request) (bool, error) {
		args, ok := request.args.value().(T)
		if !ok {
			return false, fmt.Errorf("the arguments of %s are not a %T", request.Tool, args)
		}
		return contain.Call(func() (bool, error) { return f(ctx, request.Identity, args) })
	}
	return Condition{test: condition.Test{Demand: demand}, custom: custom}
}

// apply returns what the condition makes of a call.
func (c *Condition) apply(ctx context.Context, request Request) (condition.Outcomes, error) {
	if c.custom == nil {
		return c.test.Apply(request.args.tree), nil
	}
	holds, err := c.custom(ctx, request)
	return c.test.Answer(holds), err
}

// applyAll says how well a call meets all the conditions. It stops at the first that rules it out.
func applyAll(ctx context.Context, request Request, conditions []Condition) (condition.Conjunction, error) {
	all := condition.NoTests()
	for i := range conditions {
		found, err := conditions[i].apply(ctx, request)
		if err != nil {
			return condition.Conjunction{}, err
		}
		all = all.And(found, conditions[i].test.Demand)
		if !all.Selected {
			break
		}
	}
	return all, nil
}
