package main

import (
	"log/slog"
	"os"
	"time"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/screen"
)

// guard returns the gate that decides what a model may do in root, and the user's conversation.
func guard(root, apiKey string, term *terminal) (*gate.Gate, gate.Conversation, error) {
	// The tools cannot leave the directory, nor read the credentials in it, such as .env.
	dir, err := allowlist.NewDir(root)
	if err != nil {
		return nil, gate.Conversation{}, err
	}
	tools := toolkit.Files(dir)

	commands, err := allowlist.NewCommands(dir, allowlist.ReadOnlyPrograms())
	if err == nil {
		tools = append(tools, toolkit.Commands(commands)...)
	} else { // the ls of macOS, for one, cannot be kept within the directory
		term.printf("The model gets no command line: %v\n", err)
	}

	// The user is asked about every tool that can change something, including any that you add.
	var rules []gate.Rule
	for _, tool := range tools {
		if tool.IsReadOnly() {
			rules = append(rules, gate.Allow(tool.Name()))
		} else {
			rules = append(rules, gate.Confirm(tool.Name()))
		}
	}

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
