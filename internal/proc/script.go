package proc

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/errtext"
	"github.com/sinksafe/sinksafe/internal/jail"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// An Interpreter is a program that runs scripts, with the jail that it runs in.
type Interpreter struct {
	Jail       jail.Spec
	Path       string     // absolute
	Args       []string   // for the program, ending in ScriptName
	ScriptName string     // of the script's file in the scratch directory
	Workspace  *Workspace // if set, scripts run there, and not in a scratch directory
}

func (i Interpreter) commandLine() []string { return slices.Concat([]string{i.Path}, i.Args) }

func (i Interpreter) open() (*jailedRunner, error) {
	searchPath := filepath.Dir(i.Path) + ":/usr/local/bin:/usr/bin:/bin"
	return openJailed(i.Jail, Setting{Env: []string{"PATH=" + searchPath, "LANG=C.UTF-8"}})
}

// A File is a regular file in a script's scratch directory.
type File struct {
	Name string // relative, with forward slashes
	Data []byte
}

// RunScript runs source in a new scratch directory that holds the inputs, and then removes the
// directory. The output has the regular files that the script made or changed there.
func RunScript(ctx context.Context, interpreter Interpreter, source string, inputs []File, limits Limits) (Output, error) {
	if interpreter.Workspace != nil {
		return runInWorkspace(ctx, interpreter, source, inputs, limits)
	}
	script := File{Name: interpreter.ScriptName, Data: []byte(source)}
	given, err := checkInputs(slices.Concat([]File{script}, inputs), interpreter.Jail.Scratch)
	if err != nil {
		return Output{ExitCode: NoExitCode}, err
	}
	runner, err := interpreter.open()
	if err != nil {
		return Output{ExitCode: NoExitCode}, noJail(err)
	}
	output, err := runWithFiles(ctx, runner, interpreter.commandLine(), given, limits)
	return output, closeAfter(runner, err)
}

// checkInputs returns the content of the files by name. It refuses path traversal, a name that
// is given twice, and more than maxBytes in all.
func checkInputs(files []File, maxBytes int64) (map[string][]byte, error) {
	given := map[string][]byte{}
	var size int64
	for _, file := range files {
		name := strings.TrimPrefix(file.Name, "./")
		isBelowScratch := fs.ValidPath(name) && name != "."
		_, isTaken := given[name]
		if !isBelowScratch || isTaken {
			return nil, refuse.New(sinksafe.CodeInvalidPath, "the input %s needs a relative name of its own", refuse.Quote(file.Name))
		}
		size += int64(len(file.Data))
		if size > maxBytes {
			return nil, refuse.TooLarge("the input", maxBytes)
		}
		given[name] = file.Data
	}
	return given, nil
}

func runWithFiles(ctx context.Context, runner *jailedRunner, args []string, given map[string][]byte, limits Limits) (Output, error) {
	for name, data := range given {
		if err := runner.cell.WriteFile(name, data); err != nil {
			return Output{ExitCode: NoExitCode}, fmt.Errorf("cannot write the input %s: %w", refuse.Quote(name), errtext.WithoutPath(err))
		}
	}
	output, err := runAndCapture(ctx, runner, OneProgram(args), limits)
	if err != nil {
		return output, err
	}
	// The jail measures the directory only now and then, so the last writes are unchecked.
	if err := runner.cell.CheckScratch(runner.spec); err != nil {
		return output, err
	}
	output.Files, err = changedFiles(runner.cell.Scratch, given)
	return output, err
}

// changedFiles returns the regular files in dir that are not as they were given. The size of
// dir has been checked, and nothing can change it any more.
func changedFiles(dir string, given map[string][]byte) ([]File, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, errtext.WithoutPath(err)
	}
	defer root.Close()

	var changed []File
	// This does not walk root.FS(), which takes only names that are valid UTF-8.
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if !entry.Type().IsRegular() {
			return nil
		}
		name := strings.TrimPrefix(path, dir+"/")
		data, err := root.ReadFile(name)
		if err != nil {
			return err
		}
		before, wasGiven := given[name]
		if !wasGiven || !bytes.Equal(before, data) {
			changed = append(changed, File{Name: name, Data: data})
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read the script's files: %w", errtext.WithoutPath(err))
	}
	return changed, nil
}
