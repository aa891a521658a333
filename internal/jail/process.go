//go:build linux && (amd64 || arm64)

package jail

import (
	"errors"
	"runtime"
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
	ended   bool        // the pid may since have been reused
	refusal error       // why the watch killed the group
	timer   *time.Timer // of the watch
}

// Kill ends the whole group.
func (p *Process) Kill() { p.stop(nil) }

// stop kills the group. Wait returns the first refusal that stop was given.
func (p *Process) stop(refusal error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended {
		return
	}
	if p.refusal == nil {
		p.refusal = refusal
	}
	_ = unix.Kill(-p.pid, unix.SIGKILL)
}

// Wait returns the exit code, or -1 after a signal, once the whole group has ended.
// Its error is a rejection if a limit ended it.
func (p *Process) Wait() (int, error) {
	defer p.release()
	p.watchAfter(watchEvery)
	ended := make(chan struct{})
	if p.cell.room != nil {
		go p.watchDisk(ended)
	}
	status := p.reap()
	close(ended)
	refusal := p.markEnded()
	p.awaitOrphans()

	if status.Signal() == unix.SIGXCPU {
		refusal = overLimit("processor time", p.spec.CPU)
	}
	if refusal == nil && p.cell.room != nil { // a short program ends before the watch looks
		refusal = p.cell.checkDisk(p.spec, 0)
	}
	return status.ExitStatus(), refusal
}

// reap waits for the program, kills the rest of its group, and returns the program's status.
// It reaps the whole group, since CLONE_PARENT can make other members children of this process.
func (p *Process) reap() unix.WaitStatus {
	var programStatus unix.WaitStatus
	for {
		pid, status, err := wait(-p.pid)
		if err != nil { // no child is left in the group
			return programStatus
		}
		if pid == p.pid {
			programStatus = status
			_ = unix.Kill(-p.pid, unix.SIGKILL)
		}
	}
}

// markEnded ends the watch and disarms stop. It returns the refusal that stop was given, if any.
func (p *Process) markEnded() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = true
	p.timer.Stop()
	return p.refusal
}

// awaitOrphans gives init a moment to reap the killed members that are not this process's children.
func (p *Process) awaitOrphans() {
	const (
		attempts = 100
		pause    = 2 * time.Millisecond
	)
	for range attempts {
		if err := unix.Kill(-p.pid, probeSignal); err != nil {
			return
		}
		time.Sleep(pause)
	}
}

// probeSignal has kill(2) send nothing, and only tell whether it could.
const probeSignal = 0

func (p *Process) release() {
	p.lifeline.Close()
	p.supervisor.stop()
	if p.cell.isIsolated() {
		runtime.UnlockOSThread()
	}
}

// wait is wait4(2) for any kind of child, retried if a signal interrupts it.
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
