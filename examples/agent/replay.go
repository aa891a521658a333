package main

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/sinksafe/sinksafe/gate"
)

// The scripts are model-written, and no provider's recording. The project's secrets are made up.
var (
	//go:embed replay/script.json
	inPlaceScript []byte
	//go:embed replay/workspace.json
	workspaceScript []byte
	//go:embed all:replay/project
	projectFiles embed.FS
)

// runReplay has a script stand in for the model. The gate, the tools and the questions are real.
func runReplay(ctx context.Context, c config, term *terminal) error {
	root, err := os.MkdirTemp("", "agent-replay-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	project, err := fs.Sub(projectFiles, "replay/project")
	if err != nil {
		return err
	}
	if err := os.CopyFS(root, project); err != nil {
		return err
	}

	term.printf("No endpoint is given, so a script plays the model, on a throwaway project. See -h for a real one.\n")
	g, err := guard(ctx, config{dir: root, inPlace: c.inPlace}, term)
	if err != nil {
		return err
	}
	defer g.workspace.close()

	scriptFile := workspaceScript
	if g.workspace == nil {
		scriptFile = inPlaceScript
	}
	var s script
	if err := json.Unmarshal(scriptFile, &s); err != nil {
		return err
	}
	term.printf("\n> %s\n", s.Task)
	return newAgent(&s, g, term, c.maxTurns).work(ctx, s.Task)
}

// A script is a model that plays fixed steps.
type script struct {
	Task  string `json:"task"`
	Steps []step `json:"steps"`
}

type step struct {
	message
	// AfterError is said instead, and ends the script, if the call before was refused or failed.
	AfterError text `json:"after_error"`
}

// reply implements model.
func (s *script) reply(_ context.Context, history []message, _ []gate.Tool) (reply, error) {
	if len(s.Steps) == 0 {
		return reply{}, errors.New("the script has ended")
	}
	next := s.Steps[0]
	s.Steps = s.Steps[1:]

	if next.AfterError != "" && history[len(history)-1].isError {
		return reply{Message: message{Content: next.AfterError}}, nil
	}
	return reply{Message: next.message}, nil
}
