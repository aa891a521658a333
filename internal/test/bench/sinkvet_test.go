package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkSinkvet checks the examples and all that they import, beside go vet. The packages
// are compiled already, and neither side finds its own results in the cache.
func BenchmarkSinkvet(b *testing.B) {
	run := func(args ...string) error {
		cmd := exec.Command("go", args...)
		cmd.Dir = "../../.."
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}
	tool := filepath.Join(b.TempDir(), "sinkvet")
	require.NoError(b, run("build", "-o", tool, "./cmd/sinkvet"))
	require.NoError(b, run("vet", "./examples/..."))
	binary, err := os.ReadFile(tool)
	require.NoError(b, err)
	// The tool's bytes and its flags are part of the cache's key.
	inTurns(b, 1, func(int) error {
		return errors.Join(os.WriteFile(tool, append(binary, rand.Text()...), 0o700), run("vet", "-vettool="+tool, "./examples/..."))
	}, func(int) error { return run("vet", "-printf.funcs=f"+rand.Text(), "./examples/...") })
}
