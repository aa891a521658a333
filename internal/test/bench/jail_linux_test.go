package main

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
)

// plainExec gathers the output, as the sink does.
func plainExec(args ...string) func(int) error {
	return func(int) error {
		_, err := exec.Command(args[0], args[1:]...).Output()
		return err
	}
}

func BenchmarkJail(b *testing.B) {
	jail, err := sandbox.NewJail()
	if err != nil {
		testenv.Missing(b, "%v", err)
	}
	shell, command := sink.NewShell(sink.WithJail(jail)), param.MustCommand("/bin/true")
	grant := capability.New(shell.AllowRun(command))
	argv, err := command.Bind()
	require.NoError(b, err)
	jailed := func(int) error {
		_, err := shell.Run(b.Context(), grant, argv)
		return err
	}
	b.Run("Output", func(b *testing.B) { inTurns(b, 20, jailed, plainExec("/bin/true")) })
	b.Run("Run", func(b *testing.B) { inTurns(b, 20, jailed, func(int) error { return exec.Command("/bin/true").Run() }) })
	b.Run("Bubblewrap", func(b *testing.B) {
		bwrap := plainExec("bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--tmpfs", "/tmp", "--dev", "/dev", "/bin/true")
		if err := bwrap(0); err != nil {
			testenv.Missing(b, "bubblewrap does not run here: %v", err)
		}
		inTurns(b, 20, jailed, bwrap)
	})
}
