package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func BenchmarkWorkspaceLine(b *testing.B) {
	bwrap := plainExec("bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--tmpfs", "/tmp", "--dev", "/dev", "bash", "-c", ":")
	if err := bwrap(0); err != nil {
		testenv.Missing(b, "bubblewrap does not run here: %v", err)
	}
	ws, err := sandbox.NewWorkspace(b.Context(), allowlist.MustDir(b.TempDir()))
	require.NoError(b, err)
	defer ws.Close()
	bash, err := sandbox.NewInterpreter("bash", sandbox.WithWorkspace(ws))
	require.NoError(b, err)
	require.Contains(b, bash.Describe(), "its own localhost", "it must have namespaces, as its peer does")

	code := sink.NewCode()
	grant := capability.New(code.AllowRun(bash))
	line, err := bash.Check(":")
	require.NoError(b, err)
	inTurns(b, 20, func(int) error {
		_, err := code.Run(b.Context(), grant, line)
		return err
	}, bwrap)
}
