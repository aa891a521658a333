//go:build !linux

package scratch

import "io/fs"

// A lock does nothing here. Programs do not end with their host, so no directory is
// known to be abandoned.
type lock struct{}

func openLock(string) (lock, error) { return lock{}, nil }
func (lock) take() bool             { return false }
func (lock) isFree() bool           { return false }
func (lock) isOn(fs.FileInfo) bool  { return true }
func (lock) release()               {}
