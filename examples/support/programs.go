package main

import (
	"context"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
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
	Line allowlist.Pipeline `json:"line"`
}

func runLine(ctx context.Context, args shellArgs) (programResult, error) {
	return summary(shell.RunPipeline(ctx, capability.FromContext(ctx), args.Line))
}

type runScriptArgs struct {
	Bash sandbox.Script  `json:"bash"` // may be any script, since the jail confines it
	Note *allowlist.Path `json:"note"` // is copied into the jail
}

func runScript(ctx context.Context, args runScriptArgs) (programResult, error) {
	grant := capability.FromContext(ctx)
	var inputs []sink.File
	if args.Note != nil {
		text, err := files.ReadFile(ctx, grant, *args.Note)
		if err != nil {
			return programResult{}, err
		}
		inputs = append(inputs, sink.File{Name: args.Note.String(), Data: text})
	}
	return summary(code.Run(ctx, grant, args.Bash, inputs...))
}
