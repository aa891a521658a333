package sink

// Output is what a program left behind. It is as untrusted as anything else that
// the model reads.
type Output struct {
	Stdout, Stderr []byte
	// ExitCode is -1 if the program was killed.
	ExitCode int
	// Truncated reports that Stdout or Stderr holds only the start.
	Truncated bool
}

// maxDropped lets a wordy program finish its work, but not one that never stops.
const maxDropped = 64 << 20

// A capture keeps the start of one stream.
type capture struct {
	limit   int
	stop    func()
	kept    []byte
	dropped int64
}

func (c *capture) Write(p []byte) (int, error) {
	n := min(len(p), c.limit-len(c.kept))
	c.kept = append(c.kept, p[:n]...)
	if c.dropped += int64(len(p) - n); c.flooded() {
		c.stop()
	}
	return len(p), nil
}

func (c *capture) flooded() bool { return c.dropped > maxDropped }
