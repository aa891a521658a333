package codec

import (
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/limit"
)

// An Option changes how a [Format] reads its input.
type Option struct{ apply func(*data.Options) }

// WithMaxBytes replaces the limit of 1 MiB, if n is positive.
func WithMaxBytes(n int) Option {
	return Option{func(o *data.Options) { _ = limit.Set(&o.MaxBytes, n) }}
}

// WithMaxDepth replaces the limit of 64 levels, if n is positive, up to 1000.
func WithMaxDepth(n int) Option {
	return Option{func(o *data.Options) { _ = limit.Set(&o.MaxDepth, min(n, data.Deepest)) }}
}

// WithQuotedNumbers lets "5" be decoded into a number. The string must be
// exactly one JSON number.
func WithQuotedNumbers() Option { return Option{func(o *data.Options) { o.QuotedNumbers = true }} }

// WithCodeFence also accepts a document that is wrapped in one whole markdown
// code fence. Prose around the fence is still refused.
func WithCodeFence() Option { return Option{func(o *data.Options) { o.CodeFence = true }} }
