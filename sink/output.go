package sink

import (
	"errors"
	"io"
	"os"
	"time"
)

// Output is what a program left behind. It is as untrusted as anything else that
// the model reads.
type Output struct {
	Stdout, Stderr []byte
	// ExitCode is -1 if the program was killed.
	ExitCode int
	// Truncated reports that Stdout or Stderr holds only the start.
	Truncated bool
	// Files are those that a script made or changed, in the order of their names.
	Files []File
}

// maxDropped lets a wordy program finish its work, but not one that never stops.
const maxDropped = 64 << 20

// A capture keeps the start of what programs write to one stream.
type capture struct {
	r, w    *os.File
	kept    []byte
	dropped int64
	done    chan struct{}
}

// newCapture calls flood if far more than limit is written.
func newCapture(limit int, flood func()) (c *capture, err error) {
	c = &capture{done: make(chan struct{})}
	if c.r, c.w, err = os.Pipe(); err != nil {
		return nil, err
	}
	go func() {
		defer close(c.done)
		kept, err := io.ReadAll(io.LimitReader(c.r, int64(limit)))
		if len(kept) > 0 {
			c.kept = kept
		}
		if err == nil {
			c.dropped, err = io.CopyN(io.Discard, c.r, maxDropped)
		}
		if err == nil {
			flood()
		} else if !errors.Is(err, io.EOF) {
			c.dropped++
		}
	}()
	return c, nil
}

// close waits a moment for a child that has left its group but kept the pipe.
func (c *capture) close() {
	_ = c.w.Close()
	defer time.AfterFunc(time.Second, func() { _ = c.r.Close() }).Stop()
	<-c.done
	_ = c.r.Close()
}
