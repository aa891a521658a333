//go:build !linux

package proc

import "io/fs"

// A lock does nothing here. Programs do not end with their host, so no directory is
// known to be abandoned.
type lock struct{}

func lockForUse(string) (lock, error)     { return lock{}, nil }
func lockIfAbandoned(string) (lock, bool) { return lock{}, false }
func (lock) isOn(fs.FileInfo) bool        { return true }
func (lock) release()                     {}
