package sandbox

import (
	"errors"
	"fmt"
	"os/exec"

	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/jail"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/proc"
)

// A Jail is a confinement for the programs of a sink.Shell; see sink.WithJail.
// A Shell that is given the zero Jail runs nothing.
type Jail struct{ specView }

type specView = access.View[*jail.Spec]

// NewJail returns a jail once it has run a program in it.
func NewJail(opts ...Option) (Jail, error) {
	spec, err := newSpec(opts)
	if err != nil {
		return Jail{}, fmt.Errorf("sandbox: %w", err)
	}
	return Jail{access.ViewOf(&spec)}, nil
}

// MustJail is like [NewJail] but panics on error.
func MustJail(opts ...Option) Jail { return must.Get(NewJail(opts...)) }

// newSpec returns the jail that the options describe, if it works on this system.
func newSpec(opts []Option) (jail.Spec, error) {
	s, err := newSettings(opts)
	if err != nil {
		return jail.Spec{}, err
	}
	if s.workspace != nil {
		return jail.Spec{}, errors.New("WithWorkspace is for an interpreter")
	}
	if s.args != nil {
		return jail.Spec{}, errors.New("WithArgs is for an interpreter")
	}
	if s.scriptName != defaultScriptName {
		return jail.Spec{}, errors.New("WithScriptName is for an interpreter")
	}

	path, err := exec.LookPath("true")
	if err != nil {
		return jail.Spec{}, err
	}
	if err := proc.Probe(proc.Interpreter{Jail: s.jail, Path: path, ScriptName: s.scriptName}); err != nil {
		return jail.Spec{}, err
	}
	return s.jail, nil
}
