package gateway

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	// exitGrace is how long a program has to end by itself, and then again after a signal.
	exitGrace = time.Second
	// maxLogLineBytes bounds a line of a program's standard error.
	maxLogLineBytes = 2000
)

// A programTransport starts an upstream as a process.
type programTransport struct {
	program *settings.Program
	logger  *slog.Logger
}

func (t programTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	cmd := exec.Command(t.program.Command[0], t.program.Command[1:]...) //nolint:gosec // the operator's own command
	cmd.Dir = t.program.Dir
	cmd.Env = append(baseEnvironment(), t.program.Env...) // of two with one name, the later counts
	cmd.Stderr = &lineLogger{logger: t.logger}
	cmd.WaitDelay = exitGrace
	isolate(cmd)

	conn, err := (&mcp.CommandTransport{Command: cmd, TerminateDuration: exitGrace}).Connect(ctx)
	if err != nil {
		return nil, err
	}
	end := func() error {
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

// A lineLogger logs each line that is written to it. The logger escapes what a terminal would act on.
type lineLogger struct {
	logger *slog.Logger
	line   []byte // which has not ended yet
}

func (w *lineLogger) Write(written []byte) (int, error) {
	for piece := range bytes.Lines(written) {
		if len(w.line) <= maxLogLineBytes {
			w.line = append(w.line, piece...)
		}
		if bytes.HasSuffix(piece, []byte("\n")) {
			w.flush()
		}
	}
	return len(written), nil
}

func (w *lineLogger) flush() {
	if line := bytes.TrimSpace(w.line); len(line) > 0 {
		w.logger.Info("stderr", "line", refuse.Clip(string(line), maxLogLineBytes))
	}
	w.line = w.line[:0]
}
