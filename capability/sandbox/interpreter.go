package sandbox

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/proc"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/searchpath"
)

const maxScriptBytes = 1 << 20

// An Interpreter is the policy that accepts any source for one program, such as
// python3, bash or node, on the condition that it runs only in a jail.
type Interpreter struct{ r *interpreterRules }

type interpreterRules struct{ program proc.Interpreter }

// NewInterpreter returns the policy for a program that takes a script's name as its
// argument, once it has run an empty script in the jail.
//
// For a name with no slash, it takes the first program in PATH that does so, which
// outside a workspace passes over the shims of pyenv and the like. [Interpreter.String] tells which; give
// a path to choose. The jail can read the bin and lib directories of that installation,
// and for a virtual environment those of the installation that it has symlinks to.
func NewInterpreter(program string, opts ...Option) (Interpreter, error) {
	s, err := newSettings(opts)
	if err != nil {
		return Interpreter{}, fmt.Errorf("sandbox: %w", err)
	}
	paths := findExecutables(program)
	if len(paths) == 0 {
		return Interpreter{}, fmt.Errorf("sandbox: %q: %w", program, exec.ErrNotFound)
	}

	args := slices.Concat(s.args, []string{s.scriptName})
	var failures []error
	for _, path := range paths {
		candidate := proc.Interpreter{Jail: s.jail, Path: path, Args: args, ScriptName: s.scriptName, Workspace: s.workspace}
		err := proc.Probe(candidate)
		if err == nil {
			return Interpreter{&interpreterRules{candidate}}, nil
		}
		failures = append(failures, err)
	}
	return Interpreter{}, fmt.Errorf("sandbox: %w", errors.Join(failures...))
}

// MustInterpreter is like [NewInterpreter] but panics on error.
func MustInterpreter(program string, opts ...Option) Interpreter {
	return must.Get(NewInterpreter(program, opts...))
}

// findExecutables returns the absolute paths that program may mean, in the order of PATH.
func findExecutables(program string) []string {
	var found []string
	for _, place := range placesToLook(program) {
		path, err := exec.LookPath(place)
		if err == nil && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	return found
}

func placesToLook(program string) []string {
	if strings.ContainsRune(program, filepath.Separator) {
		absolute, err := filepath.Abs(program)
		if err != nil {
			return nil
		}
		return []string{absolute}
	}
	var places []string
	for _, dir := range searchpath.Directories() {
		places = append(places, filepath.Join(dir, program))
	}
	return places
}

// String returns the program's path.
func (i Interpreter) String() string {
	if i.r == nil {
		return ""
	}
	return i.r.program.Path
}

// Describe tells a model what Check accepts. It names no path of the host.
func (i Interpreter) Describe() string {
	if i.r == nil {
		return ""
	}
	where := "It runs in a sandbox."
	if i.r.program.Workspace != nil {
		where = i.r.program.DescribeWorkspace()
	}
	return "A whole program for " + filepath.Base(i.r.program.Path) + ". " + where
}

// Check accepts any source of at most 1 MiB. It does not read the code: the jail is
// the defence.
func (i Interpreter) Check(source string) (Script, error) {
	if i.r == nil {
		return Script{}, refuse.Zero()
	}
	if len(source) > maxScriptBytes {
		return Script{}, refuse.TooLarge("the script", maxScriptBytes)
	}
	return Script{programView: access.ViewOf(&i.r.program), by: i.r, source: source}, nil
}

// A Script is the proof that source is bound to an [Interpreter]. It guarantees that sink.Code
// runs the source with that program and in that jail, or not at all.
//
// It promises nothing about the source itself, which may be hostile or may not even parse.
// Do not run the result of [Script.String] by other means.
type Script struct {
	programView
	by     *interpreterRules
	source string
}

type programView = access.View[*proc.Interpreter]

// Policy returns the policy that accepted s.
func (s Script) Policy() Interpreter { return Interpreter{s.by} }

// String returns the source.
func (s Script) String() string { return s.source }
