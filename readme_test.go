package sinksafe_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/test/manual"
	"github.com/sinksafe/sinksafe/sink/sinktest"
)

func TestTheReadmesProgramReadsOneFileAndIsRefusedTwo(t *testing.T) {
	name := filepath.Join(t.TempDir(), "main.go")
	require.NoError(t, os.WriteFile(name, []byte(manual.Blocks("README.md", "go")[0]), 0o600))

	var log strings.Builder
	program := exec.Command("go", "run", name)
	program.Stderr = &log
	out, err := program.Output()
	require.NoError(t, err, log.String())
	assert.Regexp(t, `^"" "module .*\n"outside_root" .*\n"path_denied" .*\n$`, string(out))
}

func TestTheReadmesCompileError(t *testing.T) {
	right := manual.Blocks("README.md", "go")[1]
	wrong := strings.Replace(right, ", path)", ", name)", 1)
	sources := manual.SourcesOf([]string{wrong}, manual.Text("internal/test/manual/testdata/prelude.txt"))
	sinktest.DoesNotCompile(t, sources[0], strings.TrimSpace(manual.Blocks("README.md", "text")[0]))
}
