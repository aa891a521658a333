// Package toolkit has ready-made tools for a gate: files, a command line, a web fetch, a SQL
// query, code, and the shell and the changes of a workspace.
//
//	tools := toolkit.Files(allowlist.MustDir("."))
//	g := gate.Must(gate.MustPolicy(gate.Allow("*"), gate.Confirm("write_file", "edit_file")), tools)
//	conv := g.Begin(gate.Identity{Principal: user.ID}, capability.New(gate.Permits(tools...)...))
//
// Each tool takes its policy's proof as an argument, and gets only the permits that it needs.
// docs/toolkit.md describes them.
package toolkit

import "github.com/sinksafe/sinksafe/sink"

// defaultMaxResultBytes is about 16,000 tokens.
const defaultMaxResultBytes = 64 << 10

// An Option changes the tools that one function of this package returns.
type Option struct{ apply func(*settings) }

type settings struct {
	prefix         string
	maxResultBytes int
	sinkOptions    []sink.Option
	shellOptions   []sink.ShellOption
	httpOptions    []sink.HTTPOption
	scriptInputs   []sink.File

	filesOptions   []sink.FilesOption
	onlyReadsFiles bool
	allowsCutDiffs bool
}

func newSettings(opts []Option) settings {
	s := settings{maxResultBytes: defaultMaxResultBytes}
	for _, opt := range opts {
		opt.apply(&s)
	}
	return s
}

// WithPrefix puts a text before each tool's name, as "docs_" makes docs_read_file. It lets one
// gate have the same tools for two policies.
func WithPrefix(prefix string) Option { return Option{func(s *settings) { s.prefix = prefix }} }

// WithMaxResultBytes replaces the limit of 64 KiB on what one call shows the model. A result that
// is cut says so, and how to get the rest. A limit that is not positive leaves the default.
func WithMaxResultBytes(n int) Option {
	return Option{func(s *settings) {
		if n > 0 {
			s.maxResultBytes = n
		}
	}}
}

// WithSinkOptions gives the options, such as a timeout or a logger, to the sinks that the tools make.
func WithSinkOptions(opts ...sink.Option) Option {
	return Option{func(s *settings) { s.sinkOptions = append(s.sinkOptions, opts...) }}
}
