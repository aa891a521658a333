package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkSinkvet checks the examples and all that they import, beside go vet. The packages
// are compiled already, and neither side finds its own results in the cache.
func BenchmarkSinkvet(b *testing.B) {
	run := func(args ...string) error {
		cmd := exec.Command("go", args...)
		cmd.Dir = "../.."
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}
	tool := filepath.Join(b.TempDir(), "sinkvet")
	require.NoError(b, run("build", "-o", tool, "./cmd/sinkvet"))
	require.NoError(b, run("vet", "./examples/..."))
	uncached := func() string { return fmt.Sprint("-c=", time.Now().UnixMilli()%1e9) } // flags are part of the cache's key
	inTurns(b, 1,
		func(int) error { return run("vet", "-vettool="+tool, uncached(), "./examples/...") },
		func(int) error { return run("vet", uncached(), "./examples/...") })
}
