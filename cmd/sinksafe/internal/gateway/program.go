package gateway

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
)

const (
	// exitGrace is how long a program has to end by itself, and then again after a signal.
	exitGrace = time.Second
	// pipeBytes is as much as a pipe holds on Linux.
	pipeBytes = 64 << 10
)

// A programTransport starts an upstream as a process.
type programTransport struct {
	program *settings.Program
	hidden  settings.Hidden
	logger  *slog.Logger
}

func (t programTransport) Connect(context.Context) (mcp.Connection, error) {
	running, terminate := context.WithCancel(context.Background())
	cmd := exec.CommandContext(running, t.program.Command[0], t.program.Command[1:]...) //nolint:gosec // the operator's own command
	cmd.Dir = t.program.Dir
	cmd.Env = append(baseEnvironment(), t.program.Env...) // of two with one name, the later counts
	stderr := newProgramLog("stderr", t.logger, t.hidden)
	stray := newProgramLog("stdout", t.logger, t.hidden)
	cmd.Stderr = stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = exitGrace
	isolate(cmd)

	input, output, err := start(cmd)
	if err != nil {
		terminate()
		return nil, err
	}
	// As MCP advises, a program first sees its input end, then gets SIGTERM, and is then killed.
	end := func() error {
		defer stderr.close()
		defer stray.close()
		defer killDescendants(cmd) // such as the server that npx has started
		defer terminate()
		_ = input.Close()
		time.AfterFunc(exitGrace, terminate)
		return cmd.Wait()
	}
	return &pipes{stray: stray, input: input, output: bufio.NewReaderSize(output, pipeBytes), end: sync.OnceValue(end)}, nil
}

func start(cmd *exec.Cmd) (input io.WriteCloser, output io.Reader, err error) {
	input, err = cmd.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	output, err = cmd.StdoutPipe()
	if err != nil {
		return nil, nil, err
	}
	return input, output, cmd.Start()
}

// baseEnvironment has what a program needs to start at all. It is never nil, which would pass on everything.
func baseEnvironment() []string {
	variables := []string{}
	for _, name := range baseVariables {
		if value, isSet := os.LookupEnv(name); isSet {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}
