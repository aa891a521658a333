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
)

func TestReadmeProgramAndItsCompileError(t *testing.T) {
	block := func(language string) string { return strings.TrimSpace(manual.Blocks("README.md", language)[0]) }
	run := func(program string) (string, error) {
		name := filepath.Join(t.TempDir(), "main.go")
		require.NoError(t, os.WriteFile(name, []byte(program), 0o600))
		out, err := exec.Command("go", "run", name).CombinedOutput()
		return string(out), err
	}

	out, err := run(block("go"))
	require.NoError(t, err, out)
	assert.Regexp(t, `^[1-9]\d* bytes <nil>\nrefused: .*outside.*\nrefused: ".env".*\n$`, out)

	out, err = run(strings.Replace(block("go"), "grant, path)", "grant, name)", 1))
	require.Error(t, err)
	assert.Contains(t, out, block("text"))
}
