package main

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/screen"
)

// A guarded is a directory as a model may use it.
type guarded struct {
	gate      *gate.Gate
	conv      gate.Conversation
	workspace *workspace // nil if the model works in place
}

// guard decides what a model may do in c.dir. The caller closes the workspace.
func guard(ctx context.Context, c config, term *terminal) (guarded, error) {
	// The tools cannot leave the directory, nor read the credentials in it, such as .env.
	dir, err := allowlist.NewDir(cmp.Or(c.dir, "."))
	if err != nil {
		return guarded{}, err
	}
	if c.inPlace {
		return guardInPlace(dir, c.key, term)
	}
	ws, err := openWorkspace(ctx, dir, term)
	if err != nil {
		term.printf("There is no workspace, so the model cannot build or test, and you are asked about each edit: %v\n", err)
		return guardInPlace(dir, c.key, term)
	}
	term.printf("The model works in a private copy, with no network. You are asked before its changes come back.\n")
	tools, rules := ws.tools()
	g, conv, err := newGate(tools, rules, c.key, term)
	if err != nil {
		ws.close()
		return guarded{}, err
	}
	return guarded{gate: g, conv: conv, workspace: ws}, nil
}

// guardInPlace lets the model read the directory itself, and change a file with the user's approval.
func guardInPlace(dir allowlist.Dir, apiKey string, term *terminal) (guarded, error) {
	tools := toolkit.Files(dir)
	commands, err := allowlist.NewCommands(dir, allowlist.ReadOnlyPrograms())
	if err == nil {
		tools = append(tools, toolkit.Commands(commands)...)
	} else { // the ls of macOS, for one, cannot be kept within the directory
		term.printf("The model gets no command line: %v\n", err)
	}
	g, conv, err := newGate(tools, confirmChanging(tools), apiKey, term)
	return guarded{gate: g, conv: conv}, err
}

// confirmChanging has the user asked about every tool that can change something, including any that you add.
func confirmChanging(tools []gate.Tool) []gate.Rule {
	var rules []gate.Rule
	for _, tool := range tools {
		if tool.IsReadOnly() {
			rules = append(rules, gate.Allow(tool.Name()))
		} else {
			rules = append(rules, gate.Confirm(tool.Name()))
		}
	}
	return rules
}

// newGate returns the gate for the tools, and the user's conversation.
func newGate(tools []gate.Tool, rules []gate.Rule, apiKey string, term *terminal) (*gate.Gate, gate.Conversation, error) {
	redactor, err := newRedactor(apiKey)
	if err != nil {
		return nil, gate.Conversation{}, err
	}

	// The terminal shows each call already, so the log is only for a panic.
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))

	g, err := gate.New(gate.MustPolicy(rules...), tools,
		gate.WithAnswerer(term.confirm),
		gate.WithApprovalTimeout(24*time.Hour),
		gate.WithRedactor(redactor),
		gate.WithLogger(log),
	)
	if err != nil {
		return nil, gate.Conversation{}, err
	}
	return g, g.Begin(gate.Identity{Principal: "user"}, capability.New(gate.Permits(tools...)...)), nil
}

// newRedactor masks the secrets that ordinary files hold, and the agent's own key in any form.
func newRedactor(apiKey string) (screen.Redactor, error) {
	const minKeyBytes = 20 // local servers take a placeholder, such as "none", which is no secret
	if len(apiKey) < minKeyBytes {
		return screen.NewRedactor()
	}
	return screen.NewRedactor(screen.WithValue("api_key", apiKey, screen.Mask))
}
