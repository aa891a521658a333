package proc

import (
	"os"
	"os/exec"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/errtext"
	"github.com/sinksafe/sinksafe/internal/jail"
)

// A jailedRunner confines each program. The programs of a call share one cell, and so one
// scratch directory and one user.
type jailedRunner struct {
	setting Setting
	spec    jail.Spec
	cell    *jail.Cell
}

// NewJailed returns a Runner whose programs can change only a scratch directory. They can read
// what spec allows, their working directory and their own installation. Where no jail can be
// had, it fails.
func NewJailed(spec jail.Spec, setting Setting) (Runner, error) {
	runner, err := openJailed(spec, setting)
	if err != nil {
		return nil, noJail(err)
	}
	return runner, nil
}

// noJail hides from the model what the host lacks.
func noJail(cause error) error {
	if sinksafe.Code(cause) != "" {
		return cause
	}
	return errtext.Replace("cannot make a jail", cause)
}

func openJailed(spec jail.Spec, setting Setting) (*jailedRunner, error) {
	cell, err := jail.Open()
	if err != nil {
		return nil, err
	}
	if setting.Dir == "" {
		setting.Dir = cell.Scratch
	} else {
		spec = spec.WithReadable(setting.Dir)
	}
	return &jailedRunner{setting: setting, spec: spec, cell: cell}, nil
}

func (r *jailedRunner) Start(args []string, dir string, stdio Stdio) (Process, error) {
	found := exec.Command(args[0]) //nolint:gosec // only to look the program up, as the plain Runner does
	if found.Err != nil {
		return nil, found.Err
	}
	spec := r.spec.WithReadable(jail.Installation(found.Path)...)
	process, err := r.cell.Start(spec, jail.Command{
		Path:  found.Path,
		Args:  args,
		Env:   r.setting.Env,
		Dir:   r.setting.workDir(dir),
		Stdio: [3]*os.File{stdio.In, stdio.Out, stdio.Err},
	})
	if err != nil {
		return nil, err
	}
	return process, nil
}

func (r *jailedRunner) Close() error {
	if err := r.cell.Close(); err != nil {
		return errtext.Replace("cannot remove the scratch folder", err)
	}
	return nil
}
