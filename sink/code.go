package sink

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/jail"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// Code runs a model's scripts, each in a jail of its own; see package sandbox.
type Code struct{ core *core }

// NewCode returns a sink for scripts.
func NewCode(opts ...Option) *Code { return &Code{newCore(opts)} }

// AllowRun permits Run on the scripts of i.
func (c *Code) AllowRun(i sandbox.Interpreter) capability.Permit {
	return capability.NewPermit(c.core, "code.run", i)
}

// A File goes into a script's working folder, or comes out of it. One that comes
// out has a name that the script chose, so check that before you use it.
type File struct {
	Name string // relative, with forward slashes
	Data []byte
}

// Run runs the script in a new folder that holds the inputs, and hands back the
// regular files that it made or changed there. The folder is then deleted.
//
// An exit code other than zero is not an error. Going over a limit of the jail is a
// Rejection, unless the script saw a call fail and went on. After that or a timeout,
// Run returns the output so far, and no files.
func (c *Code) Run(ctx context.Context, g capability.Grant, script sandbox.Script, inputs ...File) (Output, error) {
	use := call{c.core, g, c.AllowRun(script.Policy()), script.Policy().String()}
	return run(ctx, use, func() (Output, error) {
		spec, args, env := script.Launch()
		scriptName := args[len(args)-1]
		given, err := vetInputs(append([]File{{scriptName, []byte(script.String())}}, inputs...), spec.Scratch)
		if err != nil {
			return Output{ExitCode: -1}, err
		}
		return inCell(func(cell *jail.Cell) (Output, error) {
			for name, data := range given {
				if err := cell.Put(name, data); err != nil {
					return Output{ExitCode: -1}, fmt.Errorf("cannot write the input %s: %w", refuse.Quote(name), withoutPath(err))
				}
			}
			out, err := execute(ctx, use, launcher{cell.Scratch, env, cell, spec}, oneProgram(args))
			if err = cmp.Or(err, cell.CheckScratch(spec)); err == nil {
				out.Files, err = changedFiles(cell.Scratch, given)
			}
			return out, err
		})
	})
}

func inCell(use func(*jail.Cell) (Output, error)) (Output, error) {
	cell, err := jail.Open()
	if err != nil {
		return Output{ExitCode: -1}, &plainError{"cannot make a jail", err}
	}
	out, err := use(cell)
	if closeErr := cell.Close(); closeErr != nil {
		err = cmp.Or[error](err, &plainError{"cannot remove the scratch folder", closeErr})
	}
	return out, err
}

func vetInputs(files []File, room int64) (map[string][]byte, error) {
	given, size := map[string][]byte{}, int64(0)
	for _, f := range files {
		name := strings.TrimPrefix(f.Name, "./")
		if _, twice := given[name]; twice || !fs.ValidPath(name) || name == "." {
			return nil, refuse.New(sinksafe.CodeInvalidPath, "the input %s needs a relative name of its own", refuse.Quote(f.Name))
		}
		if given[name], size = f.Data, size+int64(len(f.Data)); size > room {
			return nil, refuse.TooLarge("the input", room)
		}
	}
	return given, nil
}

// changedFiles reads a folder whose size the jail has checked, and that nothing can
// change any more.
func changedFiles(scratch string, given map[string][]byte) (files []File, err error) {
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer root.Close()
	err = filepath.WalkDir(scratch, func(full string, e fs.DirEntry, err error) error { // an fs.FS takes only UTF-8 names
		if err != nil || !e.Type().IsRegular() {
			return err
		}
		name := full[len(scratch)+1:]
		data, err := root.ReadFile(name)
		if old, was := given[name]; !was || !bytes.Equal(old, data) {
			files = append(files, File{name, data})
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read the script's files: %w", withoutPath(err))
	}
	return files, nil
}
