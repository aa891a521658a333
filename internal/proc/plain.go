package proc

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"

	"github.com/sinksafe/sinksafe/internal/errtext"
	"github.com/sinksafe/sinksafe/internal/proc/lifeline"
	"github.com/sinksafe/sinksafe/internal/proc/scratch"
)

// A plainRunner confines nothing. It only sees that a program's process group ends with the
// call, which a child can escape by leaving the group.
type plainRunner struct {
	setting Setting
	scratch *scratch.Dir // nil if the caller named a directory
}

// NewPlain returns a Runner whose programs have all the rights of this process.
func NewPlain(setting Setting) (Runner, error) {
	if setting.Dir != "" {
		return &plainRunner{setting: setting}, nil
	}
	dir, err := scratch.New()
	if err != nil {
		return nil, fmt.Errorf("cannot make a working directory: %w", errtext.WithoutPath(err))
	}
	setting.Dir = dir.Path
	return &plainRunner{setting: setting, scratch: dir}, nil
}

func (r *plainRunner) Start(args []string, dir string, stdio Stdio) (Process, error) {
	cmd := exec.Command(args[0], args[1:]...) //nolint:gosec // args come from a proof
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	cmd.Dir = r.setting.workDir(dir)
	cmd.Env = r.setting.Env
	cmd.Stdin = stdio.In
	cmd.Stdout = stdio.Out
	cmd.Stderr = stdio.Err
	return startTied(cmd)
}

func (r *plainRunner) Close() error {
	if r.scratch != nil {
		_ = r.scratch.Remove() // a later sweep tries again
	}
	return nil
}

// A tiedProcess is a child process whose group is killed if this process dies.
type tiedProcess struct {
	cmd      *exec.Cmd
	lifeline *lifeline.Lifeline
}

func startTied(cmd *exec.Cmd) (Process, error) {
	line, err := lifeline.New()
	if err != nil {
		return nil, err
	}
	cmd.SysProcAttr = newSession()
	lifeline.CoverStart(cmd.SysProcAttr)
	runtime.LockOSThread() // or another goroutine could end the thread, and so the program
	process := tiedProcess{cmd: cmd, lifeline: line}

	if err := cmd.Start(); err != nil {
		process.release()
		return nil, err
	}
	if err := line.Tie(cmd.Process.Pid); err != nil {
		process.Kill()
		_, _ = process.Wait()
		return nil, err
	}
	return process, nil
}

func (p tiedProcess) Wait() (int, error) {
	defer p.release()
	err := p.cmd.Wait()
	p.Kill()
	exitCode := p.cmd.ProcessState.ExitCode()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return exitCode, nil
	}
	return exitCode, err
}

func (p tiedProcess) Kill() { killGroup(p.cmd.Process) }

func (p tiedProcess) release() {
	p.lifeline.Close()
	runtime.UnlockOSThread()
}
