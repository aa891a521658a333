package gateway

import "golang.org/x/sys/unix"

// HideProcess keeps the user's other programs, such as an upstream, from reading this process's
// environment and memory through /proc.
func HideProcess() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
