package gateway

import (
	"context"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
)

// exitGrace is how long a program has to end by itself, and then again after a signal.
const exitGrace = time.Second

// A programTransport starts an upstream as a process.
type programTransport struct {
	program *settings.Program
	hidden  settings.Hidden
	logger  *slog.Logger
}

func (t programTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	cmd := exec.Command(t.program.Command[0], t.program.Command[1:]...) //nolint:gosec // the operator's own command
	cmd.Dir = t.program.Dir
	cmd.Env = append(baseEnvironment(), t.program.Env...) // of two with one name, the later counts
	stderr := newProgramLog("stderr", t.logger, t.hidden)
	cmd.Stderr = stderr
	cmd.WaitDelay = exitGrace
	isolate(cmd)

	conn, err := (&mcp.CommandTransport{Command: cmd, TerminateDuration: exitGrace}).Connect(ctx)
	if err != nil {
		return nil, err
	}
	end := func() error {
		defer stderr.close()
		defer killDescendants(cmd) // such as the server that npx has started
		return conn.Close()
	}
	return programConnection{conn, sync.OnceValue(end)}, nil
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

type programConnection struct {
	mcp.Connection
	end func() error
}

func (c programConnection) Close() error { return c.end() }
