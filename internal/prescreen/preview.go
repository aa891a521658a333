package prescreen

import (
	"context"
	"sync/atomic"
)

// MaxPreviewBytes is where the gate cuts a preview, once it is screened. A tool that must show a
// person all of a change holds its text to the same limit.
const MaxPreviewBytes = 64 << 10

type finalKey struct{}

// NewPreviewContext returns a context in which [MarkFinal] sets isFinal.
func NewPreviewContext(ctx context.Context, isFinal *atomic.Bool) context.Context {
	return context.WithValue(ctx, finalKey{}, isFinal)
}

// MarkFinal tells the gate that a preview has screened its own text, and that the person must see all that is left.
func MarkFinal(ctx context.Context) {
	isFinal, ok := ctx.Value(finalKey{}).(*atomic.Bool)
	if ok {
		isFinal.Store(true)
	}
}
