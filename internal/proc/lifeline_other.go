//go:build !linux

package proc

import "syscall"

// A Lifeline does nothing here: only Linux lets a descriptor's signal be SIGKILL.
type Lifeline struct{}

// NewLifeline returns a lifeline that does nothing.
func NewLifeline() (*Lifeline, error) { return &Lifeline{}, nil }

// Bridge does nothing.
func Bridge(*syscall.SysProcAttr) {}

// Tie does nothing.
func (*Lifeline) Tie(int) error { return nil }

// Close does nothing.
func (*Lifeline) Close() {}
