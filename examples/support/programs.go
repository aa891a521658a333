package main

import (
	"context"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/sink"
)

// A programResult is what the model sees of a command line or a script.
type programResult struct {
	Output string            `json:"output"`
	Exit   int               `json:"exit"`
	Files  map[string]string `json:"files,omitempty"`
}

func summary(out sink.Output, err error) (programResult, error) {
	r := programResult{Output: string(out.Stdout) + string(out.Stderr), Exit: out.ExitCode, Files: map[string]string{}}
	for _, f := range out.Files {
		r.Files[f.Name] = string(f.Data)
	}
	return r, err
}

type shellArgs struct {
	Line string `json:"line" validate:"freetext"`
}

func (b *backend) runLine(ctx context.Context, args shellArgs) (programResult, error) {
	if b.noLines != nil {
		return programResult{}, b.noLines
	}
	pipeline, err := b.lines.CheckContext(ctx, args.Line)
	if err != nil {
		return programResult{}, err
	}
	return summary(b.shell.RunPipeline(ctx, capability.FromContext(ctx), pipeline))
}

type runScriptArgs struct {
	Bash string `json:"bash" validate:"freetext"`
	Note string `json:"note,omitempty" validate:"freetext"` // is copied into the jail
}

// runScript allows any script, since the jail confines it.
func (b *backend) runScript(ctx context.Context, args runScriptArgs) (programResult, error) {
	if b.noJail != nil {
		return programResult{}, b.noJail
	}
	script, err := b.bash.Check(args.Bash)
	if err != nil {
		return programResult{}, err
	}
	var inputs []sink.File
	if args.Note != "" {
		text, err := b.readNote(ctx, readNoteArgs{args.Note})
		if err != nil {
			return programResult{}, err
		}
		inputs = append(inputs, sink.File{Name: args.Note, Data: []byte(text)})
	}
	return summary(b.code.Run(ctx, capability.FromContext(ctx), script, inputs...))
}
