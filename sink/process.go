package sink

import (
	"errors"
	"os"
	"os/exec"
	"runtime"

	"github.com/sinksafe/sinksafe/internal/jail"
	"github.com/sinksafe/sinksafe/internal/proc"
)

// A process is a program that has started, with its process group.
type process interface {
	// Wait returns the exit code, or -1 after a signal, and kills what is left.
	// The goroutine that started the process must call it.
	Wait() (int, error)
	Kill()
}

// A launcher starts programs in one folder and environment, and perhaps in a jail.
type launcher struct {
	dir  string
	env  []string
	cell *jail.Cell
	spec jail.Spec
}

func (l launcher) start(args []string, stdio [3]*os.File) (process, error) {
	cmd := exec.Command(args[0], args[1:]...) //nolint:gosec // args come from a proof
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	if l.cell != nil {
		return l.cell.Start(l.spec.Reading(jail.Install(cmd.Path)...), jail.Command{Path: cmd.Path, Args: args, Env: l.env, Dir: l.dir, Stdio: stdio})
	}
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = l.dir, l.env, stdio[0], stdio[1], stdio[2]
	return startFree(cmd)
}

// A freeProcess runs outside a jail.
type freeProcess struct {
	cmd      *exec.Cmd
	lifeline *proc.Lifeline
}

func startFree(cmd *exec.Cmd) (process, error) {
	lifeline, err := proc.NewLifeline()
	if err != nil {
		return nil, err
	}
	isolate(cmd)
	proc.Bridge(cmd.SysProcAttr)
	runtime.LockOSThread() // or another goroutine could end the thread, and so the program
	p := freeProcess{cmd, lifeline}
	err = cmd.Start()
	if err != nil {
		p.release()
		return nil, err
	}
	err = lifeline.Tie(cmd.Process.Pid)
	if err != nil {
		p.Kill()
		_, _ = p.Wait()
		return nil, err
	}
	return p, nil
}

func (p freeProcess) Wait() (int, error) {
	defer p.release()
	err := p.cmd.Wait()
	p.Kill()
	if _, ok := errors.AsType[*exec.ExitError](err); ok {
		err = nil
	}
	return p.cmd.ProcessState.ExitCode(), err
}

func (p freeProcess) release() {
	p.lifeline.Close()
	runtime.UnlockOSThread()
}

func (p freeProcess) Kill() { killGroup(p.cmd.Process) }
