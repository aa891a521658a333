// Package sandbox confines the code that a model writes.
//
//	python, err := sandbox.NewInterpreter("python3")
//	code := sink.NewCode()
//	grant := capability.New(code.AllowRun(python))
//
//	script, err := python.Check(args.Source)
//	out, err := code.Run(ctx, grant, script)
//
// Confined, a program has a fresh scratch folder and can change nothing outside it.
// It can read only the system's programs and libraries and its own install. It has
// no network, none of this process's environment or descriptors, and no reach into
// other processes. Nothing that it starts outlives the call, or this process.
//
// That takes Linux 6.2 or later with Landlock, on amd64 or arm64, and works as root
// or as an ordinary user. Anywhere else the constructors fail and say why; nothing
// ever runs unconfined. The kernel is still shared, and docs/jail.md lists what the
// jail does not stop.
package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/sinksafe/sinksafe/internal/jail"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/proc"
)

// A Jail is a confinement for the programs of a sink.Shell; see sink.WithJail.
type Jail struct{ spec *jail.Spec }

// NewJail returns a jail once it has run a program in it.
func NewJail(opts ...Option) (Jail, error) {
	s, err := newSettings(opts)
	if err == nil && (s.args != nil || s.scriptName != defaultScript) {
		err = errors.New("WithArgs and WithScriptName are for an interpreter")
	}
	var program string
	if err == nil {
		program, err = exec.LookPath("true")
	}
	if err == nil {
		err = try(s.Reading(jail.Install(program)...), []string{program}, s.scriptName)
	}
	if err != nil {
		return Jail{}, fmt.Errorf("sandbox: %w", err)
	}
	return Jail{&s.Spec}, nil
}

// MustJail is like [NewJail] but panics on error.
func MustJail(opts ...Option) Jail { return must.Get(NewJail(opts...)) }

// Spec is how a sink reads the jail. It reports false for the zero Jail.
func (j Jail) Spec() (jail.Spec, bool) {
	if j.spec == nil {
		return jail.Spec{}, false
	}
	return j.spec.Reading(), true
}

// try runs a program in a jail beside an empty script, and wants it to succeed.
// As that happens at start-up, it also clears what an earlier host has left.
func try(spec jail.Spec, args []string, script string) error {
	proc.Sweep()
	cell, err := jail.Open()
	if err != nil {
		return err
	}
	defer cell.Close()
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer null.Close()
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer r.Close()

	var p *jail.Process
	if err = cell.Put(script, nil); err == nil {
		p, err = cell.Start(spec, jail.Command{Path: args[0], Args: args, Env: environment(args[0]), Dir: cell.Scratch, Stdio: [3]*os.File{null, w, w}})
	}
	if err := errors.Join(err, w.Close()); err != nil {
		return fmt.Errorf("cannot start %s in a jail: %w", args[0], err)
	}
	defer time.AfterFunc(30*time.Second, p.Kill).Stop()
	if code, err := p.Wait(); code != 0 || err != nil {
		said, _ := io.ReadAll(io.LimitReader(r, 500))
		return fmt.Errorf("%s does not work in a jail, and may need WithReadable: exit code %d, %v, %q", args[0], code, err, said) //nolint:errorlint // the fault is the program's, so it is no Rejection
	}
	return nil
}

// environment is what an interpreter gets beside the jail's own variables.
func environment(program string) []string {
	return []string{"PATH=" + filepath.Dir(program) + ":/usr/local/bin:/usr/bin:/bin", "LANG=C.UTF-8"}
}
