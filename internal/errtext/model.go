package errtext

import (
	"context"
	"errors"
	"io/fs"
	"syscall"
)

// safeErrors are those whose text says nothing of the host. A directory that is not empty also
// matches fs.ErrExist, so it comes first.
var safeErrors = []error{syscall.ENOTEMPTY, fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, context.DeadlineExceeded}

// An explainedError is one with words of its own for the model.
type explainedError interface {
	error
	ForModel() string
}

// ForModel returns what the model may learn of an error that is no refusal, or "".
func ForModel(err error) string {
	if explained, ok := errors.AsType[explainedError](err); ok {
		return explained.ForModel()
	}
	for _, known := range safeErrors {
		if errors.Is(err, known) {
			return known.Error()
		}
	}
	return ""
}
