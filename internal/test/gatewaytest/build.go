// Package gatewaytest runs the built sinksafe command, for its tests and its benchmarks.
package gatewaytest

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/manual"
)

const (
	// Patience is how long a test waits for what must happen.
	Patience = time.Minute
	// Tick is how often it looks.
	Tick = 20 * time.Millisecond
)

// These are the two kinds of MCP.
const (
	WithSessions = "2025-11-25"
	Sessionless  = "2026-07-28"
)

// These return the path of a program, which they build when it is first wanted.
var (
	Sinksafe  = sync.OnceValue(func() string { return Build("cmd/sinksafe") })
	Mock      = sync.OnceValue(func() string { return Build("internal/test/gatewaytest/mock") })
	BareProxy = sync.OnceValue(func() string { return Build("internal/test/gatewaytest/bareproxy") })
)

// programs is the directory of all that has been built.
var programs string

// Main is the TestMain of a package that builds programs. It calls run, and then removes them.
func Main(m *testing.M, run func(*testing.M)) {
	programs = must.Get(os.MkdirTemp("", "programs"))
	defer os.RemoveAll(programs)
	run(m)
}

// Build compiles a directory of the checkout, and returns the program's path.
func Build(directory string, flags ...string) string {
	if programs == "" {
		panic("TestMain must call gatewaytest.Main")
	}
	program := filepath.Join(must.Get(os.MkdirTemp(programs, "")), path.Base(directory))
	args := append([]string{"build", "-buildvcs=false", "-o", program}, flags...)
	cmd := exec.Command("go", append(args, "./"+directory)...) //nolint:gosec // a test's own arguments
	cmd.Dir = manual.Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		panic(string(out))
	}
	return program
}
