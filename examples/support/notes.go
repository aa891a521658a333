package main

import (
	"context"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
)

// The schema lets these strings through as free text. Each is checked again, by
// the policy of the sink that it is going to.

type writeNoteArgs struct {
	Path string `json:"path" validate:"freetext"`
	Text string `json:"text" validate:"freetext"`
}

func (b *backend) writeNote(ctx context.Context, args writeNoteArgs) (string, error) {
	p, err := b.notes.Check(args.Path)
	if err != nil {
		return "", err
	}
	err = b.files.WriteFile(ctx, capability.FromContext(ctx), p, []byte(args.Text))
	if err != nil {
		return "", err
	}
	return "saved " + p.String(), nil
}

type readNoteArgs struct {
	Path string `json:"path" validate:"freetext"`
}

func (b *backend) readNote(ctx context.Context, args readNoteArgs) (string, error) {
	p, err := b.notes.Check(args.Path)
	if err != nil {
		return "", err
	}
	text, err := b.files.ReadFile(ctx, capability.FromContext(ctx), p)
	return string(text), err
}

type searchNoteArgs struct {
	Path string `json:"path" validate:"freetext"`
	Text string `json:"text" validate:"freetext"`
}

func (b *backend) searchNote(ctx context.Context, args searchNoteArgs) (string, error) {
	argv, err := b.search.Bind(args.Text, args.Path)
	if err != nil {
		return "", err
	}
	out, err := b.shell.Run(ctx, capability.FromContext(ctx), argv)
	if err == nil && out.ExitCode > 1 { // 1 only means that no line matched
		err = gate.Failf("the note cannot be read")
	}
	return string(out.Stdout), err
}
