package schema

import "github.com/sinksafe/sinksafe/internal/data"

// An Option changes how a [Schema] reads its input.
type Option struct{ apply func(*data.Options) }

// WithMaxBytes replaces the limit of 1 MiB, if n is positive.
func WithMaxBytes(n int) Option { return Option{func(o *data.Options) { o.SetMaxBytes(n) }} }

// WithMaxDepth replaces the limit of 64 levels, if n is positive, up to 1000.
func WithMaxDepth(n int) Option { return Option{func(o *data.Options) { o.SetMaxDepth(n) }} }

// WithQuotedNumbers accepts "5" where a number is wanted. The string must be
// exactly one JSON number, so " 5" and "5 items" are still refused.
func WithQuotedNumbers() Option { return Option{func(o *data.Options) { o.QuotedNumbers = true }} }

// WithOpenObjects has [Compile] follow the standard, where an object takes keys that
// its schema does not name, and null is never a way to leave a field out.
func WithOpenObjects() Option { return Option{func(o *data.Options) { o.OpenObjects = true }} }

// WithCodeFence also accepts JSON that is wrapped in one whole markdown code
// fence. Prose around the fence is still refused.
func WithCodeFence() Option { return Option{func(o *data.Options) { o.CodeFence = true }} }
