//go:build !linux

package proc

// A Lifeline does nothing here: only Linux lets a descriptor's signal be SIGKILL.
type Lifeline struct{}

// NewLifeline returns a lifeline that does nothing.
func NewLifeline() (*Lifeline, error) { return &Lifeline{}, nil }

// Tie does nothing.
func (*Lifeline) Tie(int) error { return nil }

// Close does nothing.
func (*Lifeline) Close() {}
