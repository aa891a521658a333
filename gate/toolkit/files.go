package toolkit

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// Files returns the tools read_file, list_dir, glob, grep, write_file and edit_file for dir.
func Files(dir allowlist.Dir, opts ...Option) []gate.Tool {
	s := newSettings(opts)
	var sinkOptions []sink.FilesOption
	for _, opt := range s.sinkOptions {
		sinkOptions = append(sinkOptions, opt)
	}
	t := &fileTools{settings: s, dir: dir, files: sink.NewFiles(append(sinkOptions, s.filesOptions...)...)}
	read, write := t.files.AllowRead(dir), t.files.AllowWrite(dir)
	tools := []gate.Tool{
		newFileTool(t, "read_file", "Reads a text file.", t.read).Using(read).ReadOnly(),
		newFileTool(t, "list_dir", "Lists a folder.", t.list).Using(read).ReadOnly(),
		newFileTool(t, "glob", "Finds files by name.", t.glob).Using(read).ReadOnly(),
		newFileTool(t, "grep", "Finds lines that match a regular expression.", t.grep).Using(read).ReadOnly(),
	}
	if s.onlyReadsFiles {
		return tools
	}
	return append(tools,
		gate.Previewed(newFileTool(t, "write_file", "Makes or replaces a file.", t.write).Using(read, write), t.previewWrite),
		gate.Previewed(newFileTool(t, "edit_file", "Replaces one piece of a file.", t.edit).Using(read, write), t.previewEdit),
	)
}

// WithReadOnlyFiles has [Files] leave out write_file and edit_file.
func WithReadOnlyFiles() Option { return Option{func(s *settings) { s.onlyReadsFiles = true }} }

// WithFilesOptions gives the options, such as a limit or the mode of new files, to the sink that [Files] makes.
func WithFilesOptions(opts ...sink.FilesOption) Option {
	return Option{func(s *settings) { s.filesOptions = append(s.filesOptions, opts...) }}
}

type fileTools struct {
	settings
	dir     allowlist.Dir
	files   *sink.Files
	editing sync.Mutex
}

func newFileTool[T any](t *fileTools, name, description string, fn func(context.Context, T) (string, error)) gate.Tool {
	return gate.Of(sink.NewTool(t.prefix+name, schema.MustFor[T](schema.WithPolicy(t.dir)), fn, t.sinkOptions...), description)
}

type readFileArgs struct {
	Path allowlist.Path `json:"path"`
}

type listDirArgs struct {
	Path *allowlist.Path `json:"path"`
}

type findArgs struct {
	Pattern string `json:"pattern" validate:"freetext"`
}

type writeFileArgs struct {
	Path    allowlist.Path `json:"path"`
	Content string         `json:"content" validate:"freetext"`
}

type editFileArgs struct {
	Path allowlist.Path `json:"path"`
	Old  string         `json:"old" validate:"freetext"`
	New  string         `json:"new" validate:"freetext"`
}

func (t *fileTools) read(ctx context.Context, args readFileArgs) (string, error) {
	content, err := t.files.ReadFile(ctx, capability.FromContext(ctx), args.Path)
	return string(content), err
}

func (t *fileTools) list(ctx context.Context, args listDirArgs) (string, error) {
	directory, err := t.dir.Check(".")
	if err != nil {
		return "", err
	}
	if args.Path != nil {
		directory = *args.Path
	}
	entries, err := t.files.ReadDir(ctx, capability.FromContext(ctx), directory)
	var out strings.Builder
	for _, entry := range entries {
		fmt.Fprintln(&out, entry.Name())
	}
	return out.String(), err
}

func (t *fileTools) eachFile(ctx context.Context, visit func(allowlist.Path)) error {
	top, err := t.dir.Check(".")
	if err != nil {
		return err
	}
	return t.files.Walk(ctx, capability.FromContext(ctx), top, func(p allowlist.Path, _ fs.DirEntry) error {
		if !p.IsDir() {
			visit(p)
		}
		return nil
	})
}

func (t *fileTools) glob(ctx context.Context, args findArgs) (string, error) {
	var out strings.Builder
	err := t.eachFile(ctx, func(p allowlist.Path) {
		if matches, _ := path.Match(path.Base(args.Pattern), path.Base(p.String())); matches {
			fmt.Fprintln(&out, p.String())
		}
	})
	return out.String(), err
}

func (t *fileTools) grep(ctx context.Context, args findArgs) (string, error) {
	pattern, err := regexp.Compile(args.Pattern)
	if err != nil {
		return "", gate.Failf("the pattern is not a regular expression")
	}
	var out strings.Builder
	err = t.eachFile(ctx, func(p allowlist.Path) {
		content, _ := t.read(ctx, readFileArgs{p})
		for i, line := range strings.Split(content, "\n") {
			if pattern.MatchString(line) {
				fmt.Fprintf(&out, "%s:%d:%s\n", p.String(), i+1, line)
			}
		}
	})
	return out.String(), err
}

func (t *fileTools) write(ctx context.Context, args writeFileArgs) (string, error) {
	parent, err := t.dir.Check("./" + path.Dir(args.Path.Target()) + "/")
	if err != nil {
		return "", err
	}
	err = t.files.MkdirAll(ctx, capability.FromContext(ctx), parent)
	if err != nil {
		return "", err
	}
	return "Wrote " + args.Path.String() + ".", t.files.WriteFile(ctx, capability.FromContext(ctx), args.Path, []byte(args.Content))
}

func (t *fileTools) previewWrite(ctx context.Context, args writeFileArgs) (string, error) {
	before, _ := t.read(ctx, readFileArgs{args.Path})
	return udiff.Unified("a/"+args.Path.String(), "b/"+args.Path.String(), before, args.Content), nil
}

func (t *fileTools) edited(ctx context.Context, args editFileArgs) (writeFileArgs, error) {
	before, err := t.read(ctx, readFileArgs{args.Path})
	if err != nil {
		return writeFileArgs{}, err
	}
	if n := strings.Count(before, args.Old); n != 1 {
		return writeFileArgs{}, gate.Failf("old is in the file %d times, and must be there once", n)
	}
	return writeFileArgs{args.Path, strings.Replace(before, args.Old, args.New, 1)}, nil
}

func (t *fileTools) edit(ctx context.Context, args editFileArgs) (string, error) {
	t.editing.Lock()
	defer t.editing.Unlock()
	write, err := t.edited(ctx, args)
	if err != nil {
		return "", err
	}
	return t.write(ctx, write)
}

func (t *fileTools) previewEdit(ctx context.Context, args editFileArgs) (string, error) {
	write, err := t.edited(ctx, args)
	if err != nil {
		return "", err
	}
	return t.previewWrite(ctx, write)
}
