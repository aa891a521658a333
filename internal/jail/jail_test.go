//go:build linux && (amd64 || arm64)

package jail

import (
	"io"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/testenv"
)

// The promises are tested through package sink. This covers what depends on the machine.
func TestOnAnOlderKernelWithFewUsers(t *testing.T) {
	if err := supported(); err != nil {
		testenv.Missing(t, "%v", err)
	}
	abi, uids := landlockABI, hasEveryUID
	defer func() { landlockABI, hasEveryUID = abi, uids }()
	landlockABI, hasEveryUID = func() (int, error) { return abiTruncate, nil }, func() bool { return false }

	cell := must.Get(Open())
	defer cell.Close()
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer r.Close()
	p, err := cell.Start(Spec{CPU: time.Minute, Memory: 1 << 28, Scratch: 1 << 20, Processes: 8}, Command{
		Path: "/bin/sh", Args: []string{"sh", "-c", "exec 2>/dev/null; echo a > a; /bin/cat a; kill -0 $PPID || echo no signal; /bin/chmod 777 a || echo no chmod"},
		Dir: cell.Scratch, Stdio: [3]*os.File{w, w, w},
	})
	require.NoError(t, err)
	require.NoError(t, w.Close())
	assert.Zero(t, must.Get(p.Wait()))
	assert.Equal(t, "a\nno signal\nno chmod\n", string(must.Get(io.ReadAll(r))))
}

func TestInstallIsNeverAWholeHome(t *testing.T) {
	top := testenv.Tree(t, map[string]string{"home/bin/python": "-> ../../opt/bin/python3", "opt/bin/python3": ""})
	paths := Install(top + "/home/bin/python")
	assert.Subset(t, paths, []string{top + "/home/lib", top + "/home/pyvenv.cfg", top + "/opt/lib"})
	assert.NotContains(t, paths, top+"/home")
}
