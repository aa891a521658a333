package main

import (
	"context"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
)

type writeNoteArgs struct {
	Path allowlist.Path `json:"path"` // the model writes a string, and the tool gets the Dir's proof
	Text string         `json:"text" validate:"freetext"`
}

func writeNote(ctx context.Context, args writeNoteArgs) (string, error) {
	err := files.WriteFile(ctx, capability.FromContext(ctx), args.Path, []byte(args.Text))
	return "saved " + args.Path.String(), err
}

type readNoteArgs struct {
	Path allowlist.Path `json:"path"`
}

func readNote(ctx context.Context, args readNoteArgs) (string, error) {
	text, err := files.ReadFile(ctx, capability.FromContext(ctx), args.Path)
	return string(text), err
}

// Both of these fill slots of a command, and Bind checks them.
type searchNoteArgs struct {
	Path string `json:"path" validate:"freetext"`
	Text string `json:"text" validate:"freetext"`
}

func (b *backend) searchNote(ctx context.Context, args searchNoteArgs) (string, error) {
	argv, err := b.search.Bind(args.Text, args.Path)
	if err != nil {
		return "", err
	}
	out, err := shell.Run(ctx, capability.FromContext(ctx), argv)
	if err == nil && out.ExitCode > 1 { // 1 only means that no line matched
		err = gate.Failf("the note cannot be read")
	}
	return string(out.Stdout), err
}
