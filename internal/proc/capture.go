package proc

import (
	"errors"
	"io"
	"os"
	"time"
)

const (
	// maxDropped lets a verbose program finish its work, but not one that never stops writing.
	maxDropped = 64 << 20

	// drainTime bounds the wait for a child that has left its process group but kept the pipe.
	drainTime = time.Second
)

// A capture keeps the start of what programs write to one stream.
type capture struct {
	writer *os.File // for the programs
	reader *os.File
	done   chan struct{}

	// These may be read once finish has returned.
	kept      []byte
	truncated bool
}

// startCapture keeps limit bytes. It calls onFlood if maxDropped more are written.
func startCapture(limit int, onFlood func()) (*capture, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c := &capture{writer: writer, reader: reader, done: make(chan struct{})}
	go c.read(limit, onFlood)
	return c, nil
}

func (c *capture) read(limit int, onFlood func()) {
	defer close(c.done)
	kept, err := io.ReadAll(io.LimitReader(c.reader, int64(limit)))
	if len(kept) > 0 {
		c.kept = kept
	}
	if err != nil { // finish has stopped waiting
		c.truncated = true
		return
	}

	dropped, err := io.CopyN(io.Discard, c.reader, maxDropped)
	c.truncated = dropped > 0 || !errors.Is(err, io.EOF)
	if dropped == maxDropped {
		onFlood()
	}
}

// finish waits for the rest of the output, and closes the pipe.
func (c *capture) finish() {
	_ = c.writer.Close()
	giveUp := time.AfterFunc(drainTime, func() { _ = c.reader.Close() })
	defer giveUp.Stop()
	<-c.done
	_ = c.reader.Close()
}
