//go:build linux && (amd64 || arm64)

package jail

import (
	"cmp"
	"errors"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/proc/lifeline"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Process is a confined program with all that it starts.
type Process struct {
	pid  int // and process group
	spec Spec
	cell *Cell

	lifeline   *lifeline.Lifeline
	supervisor *supervisor

	mu      sync.Mutex
	ended   bool // so the pid may be another's
	refusal error
	timer   *time.Timer
}

// Kill ends the whole group.
func (p *Process) Kill() { p.stop(nil) }

func (p *Process) stop(refusal error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended {
		p.refusal = cmp.Or(p.refusal, refusal)
		_ = unix.Kill(-p.pid, unix.SIGKILL)
	}
}

// Wait returns the exit code, or -1 after a signal, once the whole group has ended.
// Its error is a rejection if a limit ended it.
func (p *Process) Wait() (code int, err error) {
	defer p.release()
	p.watchAfter(watchEvery)
	var status unix.WaitStatus
	// The group can have made more of its members our children, by CLONE_PARENT,
	// and all must be reaped.
	for {
		pid, s, err := wait(-p.pid)
		if err != nil {
			break
		}
		if pid == p.pid {
			status = s
			_ = unix.Kill(-p.pid, unix.SIGKILL)
		}
	}
	p.mu.Lock()
	p.ended = true
	err = p.refusal
	p.timer.Stop()
	p.mu.Unlock()
	for range 100 { // killed, they can do nothing more, but init has yet to reap them
		if unix.Kill(-p.pid, 0) != nil {
			break
		}
		time.Sleep(2 * time.Millisecond)
	}

	if status.Signal() == unix.SIGXCPU {
		err = overLimit("processor time", p.spec.CPU)
	}
	return status.ExitStatus(), err
}

func (p *Process) release() {
	p.lifeline.Close()
	p.supervisor.stop()
}

func wait(which int) (pid int, status unix.WaitStatus, err error) {
	for {
		pid, err = unix.Wait4(which, &status, unix.WALL, nil)
		if !errors.Is(err, unix.EINTR) {
			return pid, status, err
		}
	}
}

func overLimit(what string, limit any) error {
	return refuse.New(sinksafe.CodeTooLarge, "the program went over its limit of %s, %v", what, limit)
}
