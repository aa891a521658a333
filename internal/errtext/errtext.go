// Package errtext keeps facts about the host, such as its paths and addresses, out of the text
// of errors that a model may read.
package errtext

import (
	"io/fs"
	"os"
	"os/exec"
)

// WithoutPath strips the host's paths from an error of package os or os/exec.
func WithoutPath(err error) error {
	for {
		switch wrapper := err.(type) { //nolint:errorlint // peels one layer at a time
		case *fs.PathError:
			err = wrapper.Err
		case *os.LinkError:
			err = wrapper.Err
		case *exec.Error:
			err = wrapper.Err
		default:
			return err
		}
	}
}

// Replace returns an error that reads as text, for a cause whose own text is not fit for the
// model. The application can still reach the cause, with errors.Is and errors.As.
func Replace(text string, cause error) error { return &replaced{text: text, cause: cause} }

type replaced struct {
	text  string
	cause error
}

func (e *replaced) Error() string { return e.text }
func (e *replaced) Unwrap() error { return e.cause }

// ForModel returns what a gate shows to the model.
func (e *replaced) ForModel() string { return e.text }
