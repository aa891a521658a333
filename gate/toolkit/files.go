package toolkit

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"syscall"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/errtext"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

const (
	// newFileMode is what an editor gives. With the sink's own 0o600, a build or a server that runs
	// as another user could not read the new source.
	newFileMode = 0o644

	// noteBytes is the room that a result keeps for saying how it was cut.
	noteBytes = 400
)

// Files returns the tools read_file, list_dir, glob, grep, write_file and edit_file for dir.
//
// The first four are [gate.Tool.ReadOnly], and get only the permit to read. The last two show a
// diff to whoever approves them. A new file has the mode 0o644, less the umask.
func Files(dir allowlist.Dir, opts ...Option) []gate.Tool {
	s := newSettings(opts)
	t := &fileTools{settings: s, dir: dir, files: newFilesSink(s)}
	read := t.files.AllowRead(dir)
	write := t.files.AllowWrite(dir)
	names := schema.WithPolicy(dir)
	places := schema.WithPolicy(placePolicy{dir})

	tools := []gate.Tool{
		newFileTool(s, "read_file", readFileDescription, names, t.read).Using(read).ReadOnly(),
		newFileTool(s, "list_dir", listDirDescription, places, t.list).Using(read).ReadOnly(),
		newFileTool(s, "glob", globDescription, places, t.glob).Using(read).ReadOnly(),
		newFileTool(s, "grep", grepDescription, places, t.grep).Using(read).ReadOnly().TakingMarkers(),
	}
	if s.onlyReadsFiles {
		return tools
	}
	// write_file needs the permit to read only for its preview, which does without if it must.
	writeFile := newFileTool(s, "write_file", writeFileDescription, names, t.write).Using(write, read)
	editFile := newFileTool(s, "edit_file", editFileDescription, names, t.edit).Using(write, read).TakingMarkers()
	return append(tools, gate.Previewed(writeFile, t.previewWrite), gate.Previewed(editFile, t.previewEdit))
}

// WithReadOnlyFiles has [Files] leave out write_file and edit_file.
func WithReadOnlyFiles() Option { return Option{func(s *settings) { s.onlyReadsFiles = true }} }

// WithFilesOptions gives the options, such as a limit or the mode of new files, to the sink that [Files] makes.
func WithFilesOptions(opts ...sink.FilesOption) Option {
	return Option{func(s *settings) { s.filesOptions = append(s.filesOptions, opts...) }}
}

func newFilesSink(s settings) *sink.Files {
	opts := []sink.FilesOption{sink.WithFileMode(newFileMode)}
	for _, opt := range s.sinkOptions {
		opts = append(opts, opt)
	}
	return sink.NewFiles(append(opts, s.filesOptions...)...)
}

func newFileTool[T any](s settings, name, description string, policy schema.Option, fn func(context.Context, T) (string, error)) gate.Tool {
	return gate.Of(sink.NewTool(s.prefix+name, schema.MustFor[T](policy), fn, s.sinkOptions...), description)
}

// fileTools has the functions of the tools.
type fileTools struct {
	settings
	dir   allowlist.Dir
	files *sink.Files
}

// room returns how many bytes of a result are for its content.
func (t *fileTools) room() int { return max(t.maxResultBytes-noteBytes, minExcerptBytes) }

// A placePolicy accepts where to list or search. A directory that an earlier call of the same turn
// is yet to make would be judged as a file by the Dir alone, and could be refused as one.
type placePolicy struct{ allowlist.Dir }

func (p placePolicy) Check(name string) (allowlist.Path, error) {
	if name == "" {
		name = "."
	}
	place, err := p.Dir.Check(name)
	if err == nil {
		return place, nil
	}
	if directory, directoryErr := p.Dir.Check(name + "/"); directoryErr == nil {
		return directory, nil
	}
	return allowlist.Path{}, err
}

// placeOrTop returns the top directory for a place that the model has left out.
func (t *fileTools) placeOrTop(place *allowlist.Path) (allowlist.Path, error) {
	if place == nil {
		return t.dir.Check(".")
	}
	return *place, nil
}

// explain adds what the model should do next to an error about p. The application can still
// reach the cause.
func (t *fileTools) explain(p allowlist.Path, err error) error {
	if err == nil || sinksafe.Code(err) != "" {
		return err
	}
	var advice string
	switch {
	case errors.Is(err, fs.ErrNotExist):
		advice = "does not exist; find its name with " + t.prefix + "glob or " + t.prefix + "list_dir"
	case errors.Is(err, fs.ErrPermission):
		advice = "is closed to this by its permissions; use another, or tell the user"
	case errors.Is(err, context.DeadlineExceeded):
		advice = "took too long; ask for less, or try again"
	case errors.Is(err, context.Canceled):
		return err
	default:
		advice = "could not be used" + systemCause(err) + "; tell the user"
	}
	return errtext.Replace(quoteName(p)+" "+advice, err)
}

func quoteName(p allowlist.Path) string {
	const maxNameBytes = 200
	return strconv.Quote(refuse.Clip(p.String(), maxNameBytes))
}

// systemCause words an error of the system, such as a full disk. Its text names no path.
func systemCause(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return " (" + errno.Error() + ")"
	}
	return ""
}

// withNote puts a remark of the tool's own after a result, on a line of its own.
func withNote(text, note string) string { return asLines(text) + "[" + note + "]" }
