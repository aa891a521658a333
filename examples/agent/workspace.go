package main

import (
	"context"
	"errors"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/sink"
)

// A workspace is a private copy of the directory, in which the model may do anything.
type workspace struct {
	*sandbox.Workspace
	bash sandbox.Interpreter
	term *terminal

	// isSettled says that the user has been asked about the changes, and the model has made no call since.
	isSettled bool
}

// openWorkspace fails where programs cannot be confined, as on macOS.
func openWorkspace(ctx context.Context, dir allowlist.Dir, term *terminal) (*workspace, error) {
	if _, err := sandbox.NewJail(); err != nil { // before anything is copied
		return nil, err
	}
	ws, err := sandbox.NewWorkspace(ctx, dir)
	if err != nil {
		return nil, err
	}
	bash, err := sandbox.NewInterpreter("bash", sandbox.WithWorkspace(ws))
	if err != nil {
		return nil, errors.Join(err, ws.Close())
	}
	return &workspace{Workspace: ws, bash: bash, term: term}, nil
}

// tools returns the model's tools and their rules. The user is asked about the only one that
// reaches the real directory.
func (w *workspace) tools() ([]gate.Tool, []gate.Rule) {
	free := slices.Concat(toolkit.Files(w.Dir()), toolkit.Shell(w.bash))
	changes := toolkit.Changes(w.Workspace)
	rules := confirmChanging(changes)
	for _, tool := range free {
		rules = append(rules, gate.Allow(tool.Name()))
	}
	return slices.Concat(free, changes), rules
}

// offerChanges asks about what the model has not asked about itself, which would otherwise be lost.
func (w *workspace) offerChanges(ctx context.Context) error {
	if w == nil || w.isSettled {
		return nil
	}
	changes, err := w.Changes(ctx)
	if err != nil || changes.IsEmpty() {
		return err
	}
	w.isSettled = true
	w.term.printf("\nThese changes are only in the model's copy:\n%s\n", changes)
	line, _ := w.term.ask(ctx, "Type y to apply them: ")
	if !isYes(line) {
		w.term.printf("Not applied.\n")
		return nil
	}
	files := sink.NewFiles()
	if err := files.Apply(ctx, capability.New(files.AllowWrite(w.Original())), changes); err != nil {
		return err
	}
	w.term.printf("Applied.\n")
	return nil
}

// note keeps track of whether the user has answered for the latest changes.
func (w *workspace) note(call gate.Call, result gate.Result) {
	if w != nil {
		w.isSettled = call.Name == "apply_changes" && result.Code == sinksafe.CodeNotApproved
	}
}

// close removes the copy, if there is one.
func (w *workspace) close() {
	if w != nil {
		_ = w.Close() // the next start removes what is left
	}
}
