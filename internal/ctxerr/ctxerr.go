// Package ctxerr makes the error of work that was stopped match the error of its context.
package ctxerr

import (
	"context"
	"errors"
	"fmt"
)

// Wrap makes err match ctx.Err() if ctx has ended, since each library has its own error for
// work that was stopped. It returns nil for nil.
func Wrap(ctx context.Context, err error) error {
	if err == nil || ctx.Err() == nil || errors.Is(err, ctx.Err()) {
		return err
	}
	return fmt.Errorf("%w: %w", ctx.Err(), err)
}
