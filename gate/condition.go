package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/schema"
)

// A Condition tests a call's arguments.
//
// Most take a path: "a.b" is the field b of a, and "to[]" is every element of to. A value
// that is missing, null or an empty list counts against the call, unless the path ends in
// "?". So does a value of the wrong type. A bad path or pattern is an error from [NewPolicy].
type Condition struct {
	test   func(context.Context, Request) (outcomes, error)
	demand string // for the model
	path   path   // what it reads, if that is one path
	err    error
}

func at(written, demand string, err error, judge func(*data.Value) outcomes) Condition {
	p, pathErr := parsePath(written)
	test := func(_ context.Context, req Request) (outcomes, error) { return p.each(req.args.tree, judge), nil }
	return Condition{test, strings.TrimSuffix(written, "?") + " must " + demand, p, cmp.Or(pathErr, err)}
}

func onText(judge func(string) outcomes) func(*data.Value) outcomes {
	return func(v *data.Value) outcomes {
		if v.Kind != data.String {
			return inDoubt
		}
		return judge(v.Text)
	}
}

// Matches is met by a string that the regular expression matches as a whole. One that it
// would match if "." took a line break is in doubt.
func Matches(path, re string) Condition {
	pattern, err := schema.NewPattern(re)
	acrossLines, _ := schema.NewPattern("(?s)" + re)
	return at(path, "match "+refuse.Clip(re, 200), err, onText(func(s string) outcomes {
		matches := pattern.Match(s)
		if !matches && strings.Contains(s, "\n") && (acrossLines.Match(s) || pattern.Match(strings.TrimSpace(s))) {
			return inDoubt
		}
		return outcomeOf(matches)
	}))
}

// OneOf is met by one of the values. Numbers are compared by value.
func OneOf[V ~string | ~bool | Number](path string, values ...V) Condition {
	var choices []data.Value
	for _, value := range values {
		choices = append(choices, data.Value{Kind: data.String, Text: fmt.Sprint(value)})
	}
	return oneOf(path, choices)
}

func oneOf(path string, choices []data.Value) Condition {
	texts, numbers, names := map[string]bool{}, map[string]bool{}, []string(nil)
	for _, c := range choices {
		if texts[c.Text], names = true, append(names, c.Text); c.Kind == data.Bool {
			texts[strings.ToLower(c.Text)] = true
		} else if n := c.Exact(); n != nil {
			numbers[n.RatString()] = true
		}
	}
	var err error
	if len(choices) == 0 {
		err = errors.New("the set is empty")
	}
	return at(path, "be one of "+refuse.List(names), err, func(v *data.Value) outcomes {
		switch n := v.Exact(); {
		case v.Kind == data.Number && len(numbers) == 0, v.Kind == data.Bool && !texts["true"] && !texts["false"]:
			return inDoubt
		case v.Kind == data.Number:
			return outcomeOf(numbers[n.RatString()])
		case v.Kind == data.Array, v.Kind == data.Object, !texts[v.Text] && n != nil && numbers[n.RatString()]: // "5.0" may or may not be 5
			return inDoubt
		}
		return outcomeOf(texts[v.Text])
	})
}

// A Number is a bound or a choice. It is taken as the decimal that it prints as.
type Number interface{ int | int64 | uint64 | float64 }

// AtMost is met by a number up to limit, or a string that is exactly one. It compares
// exactly. Negative numbers are below any limit, so bound an amount from both sides.
func AtMost[N Number](path string, limit N) Condition { return bound(path, "max", fmt.Sprint(limit)) }

// AtLeast is like [AtMost], for a number from limit on.
func AtLeast[N Number](path string, limit N) Condition { return bound(path, "min", fmt.Sprint(limit)) }

// Above is like [AtMost], for a number greater than limit.
func Above[N Number](path string, limit N) Condition { return bound(path, "above", fmt.Sprint(limit)) }

// Below is like [AtMost], for a number less than limit.
func Below[N Number](path string, limit N) Condition { return bound(path, "below", fmt.Sprint(limit)) }

var bounds = map[string]struct {
	words   string
	passing []int
}{"min": {"at least", []int{0, 1}}, "max": {"at most", []int{-1, 0}}, "above": {"above", []int{1}}, "below": {"below", []int{-1}}}

func bound(path, kind, written string) Condition {
	var err error
	limit := (&data.Value{Kind: data.String, Text: written}).Exact()
	if limit == nil {
		err = fmt.Errorf("%q is not a plain number such as 5000 or 49.99", written)
	}
	return at(path, "be "+bounds[kind].words+" "+written, err, func(v *data.Value) outcomes {
		if n := v.Exact(); n != nil {
			return outcomeOf(slices.Contains(bounds[kind].passing, n.Cmp(limit)))
		}
		return inDoubt
	})
}

// Not is met by a value that does not meet c. What is missing or of the wrong type meets neither.
func Not(c Condition) Condition {
	if c.test == nil {
		return c
	}
	demand := strings.Replace(c.demand, " must ", " must not ", 1)
	return Condition{demand: demand, path: c.path, err: c.err, test: func(ctx context.Context, req Request) (outcomes, error) {
		o, err := c.test(ctx, req)
		return o&inDoubt | o&met<<1 | o&unmet>>1, err
	}}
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
