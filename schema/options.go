package schema

import (
	"errors"
	"fmt"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/limit"
	"github.com/sinksafe/sinksafe/internal/shape"
)

// An Option changes how a [Schema] reads its input.
type Option struct{ apply func(*settings) error }

type settings struct {
	data.Options
	policies shape.Policies
}

func newOptions(opts []Option) (settings, error) {
	o := settings{Options: data.Defaults(), policies: shape.Policies{}}
	for _, opt := range opts {
		if opt.apply == nil {
			return o, errors.New("schema: a zero Option was given")
		}
		if err := opt.apply(&o); err != nil {
			return o, fmt.Errorf("schema: %w", err)
		}
	}
	return o, nil
}

// WithMaxBytes replaces the limit of 1 MiB.
func WithMaxBytes(n int) Option {
	return Option{func(o *settings) error { return limit.Set(&o.MaxBytes, n) }}
}

// WithMaxDepth replaces the limit of 64 levels, up to 1000.
func WithMaxDepth(n int) Option {
	return Option{func(o *settings) error { return limit.Set(&o.MaxDepth, min(n, data.Deepest)) }}
}

// WithQuotedNumbers accepts "5" where a number is wanted. The string must be
// exactly one JSON number, so " 5" and "5 items" are still refused. The tool gets
// the number. Where a schema takes either, a string stays a string.
func WithQuotedNumbers() Option {
	return Option{func(o *settings) error {
		o.QuotedNumbers = true
		return nil
	}}
}

// WithQuotedValues is for clients that send every argument as a string. Where no string fits, it
// accepts one that is exactly the JSON of what is wanted: "5", "true", "[1,2]" or an object.
// "True", "yes", "null" and "1,2" are still refused. The value is converted before it is checked,
// so the schema, a gate's rules and the tool all judge the same one.
func WithQuotedValues() Option {
	return Option{func(o *settings) error {
		o.QuotedValues = true
		return nil
	}}
}

// WithOpenObjects has [Compile] follow the standard, where an object takes keys that
// its schema does not name, and null is never a way to leave a field out. [For]
// returns an error for it, since a struct has no place for such keys.
func WithOpenObjects() Option {
	return Option{func(o *settings) error {
		o.OpenObjects = true
		return nil
	}}
}

// WithCodeFence also accepts JSON that is wrapped in one whole markdown code
// fence. Prose around the fence is still refused.
func WithCodeFence() Option {
	return Option{func(o *settings) error {
		o.CodeFence = true
		return nil
	}}
}
