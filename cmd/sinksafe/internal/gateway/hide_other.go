//go:build !linux

package gateway

// HideProcess does nothing here, where no file shows a process's environment.
func HideProcess() error { return nil }
