package sink

import (
	"io/fs"
	"os"
	"os/exec"
)

// withoutPath strips the host's paths from an error of package os.
func withoutPath(err error) error {
	for {
		switch e := err.(type) { //nolint:errorlint // peels one layer at a time
		case *fs.PathError:
			err = e.Err
		case *os.LinkError:
			err = e.Err
		case *exec.Error:
			err = e.Err
		default:
			return err
		}
	}
}

// A plainError wraps one whose own text is not fit for the model: it may be
// long, or hold addresses such as the name server's.
type plainError struct {
	text  string
	cause error
}

func (e *plainError) Error() string { return e.text }
func (e *plainError) Unwrap() error { return e.cause }

// ForModel is what a gate shows.
func (e *plainError) ForModel() string { return e.text }
