package capability

import "context"

type contextKey struct{}

// NewContext returns a context that carries g in place of any grant that ctx
// carries, for frameworks that pass a tool nothing else.
func NewContext(ctx context.Context, g Grant) context.Context {
	return context.WithValue(ctx, contextKey{}, g)
}

// FromContext returns the grant that ctx carries, or the zero Grant, which
// allows nothing.
func FromContext(ctx context.Context) Grant {
	g, _ := ctx.Value(contextKey{}).(Grant)
	return g
}
