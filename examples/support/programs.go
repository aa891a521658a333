package main

import (
	"context"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/sink"
)

type ran struct {
	Output string            `json:"output"`
	Exit   int               `json:"exit"`
	Files  map[string]string `json:"files,omitempty"`
}

func summary(out sink.Output, err error) (ran, error) {
	r := ran{Output: string(out.Stdout) + string(out.Stderr), Exit: out.ExitCode, Files: map[string]string{}}
	for _, f := range out.Files {
		r.Files[f.Name] = string(f.Data)
	}
	return r, err
}

type shellArgs struct {
	Line string `json:"line" validate:"freetext"`
}

func (b *backend) runLine(ctx context.Context, args shellArgs) (ran, error) {
	if b.noLines != nil {
		return ran{}, b.noLines
	}
	pipeline, err := b.lines.CheckContext(ctx, args.Line)
	if err != nil {
		return ran{}, err
	}
	return summary(b.shell.RunPipeline(ctx, capability.FromContext(ctx), pipeline))
}

type runScriptArgs struct {
	Bash string `json:"bash" validate:"freetext"`
	Note string `json:"note,omitempty" validate:"freetext"` // is copied into the jail
}

// runScript allows any script, since a harmful one can do nothing.
func (b *backend) runScript(ctx context.Context, args runScriptArgs) (ran, error) {
	if b.noJail != nil {
		return ran{}, b.noJail
	}
	script, err := b.bash.Check(args.Bash)
	if err != nil {
		return ran{}, err
	}
	var inputs []sink.File
	if args.Note != "" {
		text, err := b.readNote(ctx, readNoteArgs{args.Note})
		if err != nil {
			return ran{}, err
		}
		inputs = append(inputs, sink.File{Name: args.Note, Data: []byte(text)})
	}
	return summary(b.code.Run(ctx, capability.FromContext(ctx), script, inputs...))
}
