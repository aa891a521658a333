package sandbox

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/jail"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/searchpath"
)

const maxScriptBytes = 1 << 20

// An Interpreter is the policy that accepts any source for one program, such as
// python3, bash or node, on the condition that it runs only in a jail.
type Interpreter struct{ r *interpreterRules }

type interpreterRules struct {
	spec       jail.Spec
	args       []string // the program first, and the script's name last
	scriptName string
}

// NewInterpreter returns the policy for a program that takes a script's name as its
// argument, once it has run an empty script in the jail.
//
// For a name with no slash, it takes the first program in PATH that does so, which
// passes over the shims of pyenv and the like. [Interpreter.String] tells which; give
// a path to choose. The jail can read the bin and lib folders of that install, and
// for a virtual environment those of the install that it links to.
func NewInterpreter(program string, opts ...Option) (Interpreter, error) {
	s, err := newSettings(opts)
	if err != nil {
		return Interpreter{}, fmt.Errorf("sandbox: %w", err)
	}
	var failures []error
	for _, path := range candidates(program) {
		r := &interpreterRules{s.Reading(jail.Install(path)...), slices.Concat([]string{path}, s.args, []string{s.scriptName}), s.scriptName}
		if err = try(r.spec, r.args, r.scriptName); err == nil {
			return Interpreter{r}, nil
		}
		failures = append(failures, err)
	}
	if failures == nil {
		return Interpreter{}, fmt.Errorf("sandbox: %q: %w", program, exec.ErrNotFound)
	}
	return Interpreter{}, fmt.Errorf("sandbox: %w", errors.Join(failures...))
}

// MustInterpreter is like [NewInterpreter] but panics on error.
func MustInterpreter(program string, opts ...Option) Interpreter {
	return must.Get(NewInterpreter(program, opts...))
}

func candidates(program string) (paths []string) {
	folders := searchpath.Folders()
	if strings.ContainsRune(program, filepath.Separator) {
		program, _ = filepath.Abs(program)
		folders = []string{""}
	}
	for _, folder := range folders {
		if path, err := exec.LookPath(filepath.Join(folder, program)); err == nil && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// String returns the program's path.
func (i Interpreter) String() string {
	if i.r == nil {
		return ""
	}
	return i.r.args[0]
}

// Check accepts any source of at most 1 MiB. It does not read the code: the jail is
// the defence.
func (i Interpreter) Check(source string) (Script, error) {
	switch {
	case i.r == nil:
		return Script{}, refuse.Zero()
	case len(source) > maxScriptBytes:
		return Script{}, refuse.TooLarge("the script", maxScriptBytes)
	}
	return Script{i.r, source}, nil
}

// A Script is the proof that source is bound to an [Interpreter], and so to its jail.
type Script struct {
	by     *interpreterRules
	source string
}

// Policy returns the policy that accepted s.
func (s Script) Policy() Interpreter { return Interpreter{s.by} }

// String returns the source.
func (s Script) String() string { return s.source }

// Launch is how a sink reads the proof: the jail, and what to start in it. The last
// argument is the name of the script.
func (s Script) Launch() (spec jail.Spec, args, env []string) {
	if s.by == nil {
		return spec, nil, nil
	}
	return s.by.spec.Reading(), slices.Clone(s.by.args), environment(s.by.args[0])
}
