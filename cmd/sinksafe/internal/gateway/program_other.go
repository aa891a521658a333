//go:build !unix

package gateway

import "os/exec"

// baseVariables are passed to every upstream. Windows finds programs and its own libraries by them.
var baseVariables = []string{"PATH", "PATHEXT", "SYSTEMROOT"}

func isolate(*exec.Cmd) {}

func killDescendants(*exec.Cmd) {}
