//go:build linux && (amd64 || arm64)

package jail

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe/internal/proc/lifeline"
)

// Start starts a confined process, in a process group of its own that ends with this
// process. The same goroutine must Wait for it.
func (c *Cell) Start(spec Spec, cmd Command) (*Process, error) {
	line, err := lifeline.New()
	if err != nil {
		return nil, err
	}
	supervisor, err := newSupervisor(c)
	if err != nil {
		line.Close()
		return nil, err
	}
	p := &Process{spec: spec, cell: c, lifeline: line, supervisor: supervisor}
	if c.isIsolated() {
		runtime.LockOSThread() // or another goroutine could end the thread, and so the program
	}
	started, err := c.start(spec, cmd, line)
	if err != nil {
		p.release()
		return nil, err
	}
	p.pid = started.pid
	supervisor.listen(started.listener)

	// A security module or an outer filter can forbid what the capabilities allow.
	err = unix.Kill(p.pid, probeSignal)
	if err != nil {
		p.release()    // closing the lifeline kills it without kill(2)
		go wait(p.pid) //nolint:errcheck // only to reap it
		return nil, fmt.Errorf("this process may not kill the program, so no limit could stop it: %w", err)
	}
	return p, nil
}

// A launch is all that a new process needs to confine itself.
type launch struct {
	cell        *Cell
	program     program
	descriptors []uintptr
	ruleset     int
	limits      map[uintptr]unix.Rlimit
	lifeline    *lifeline.Lifeline
}

// A child is a program that has started.
type child struct {
	pid      int
	listener int // of its filter, or noListener
}

// start prepares all that the new process needs, since that process cannot allocate.
func (c *Cell) start(spec Spec, cmd Command, line *lifeline.Lifeline) (child, error) {
	cmd.Env = c.environment(cmd.Env)
	files := cmd.Stdio[:]
	if c.isIsolated() {
		reader, writer, err := os.Pipe()
		if err != nil {
			return child{}, err
		}
		defer reader.Close()
		defer writer.Close()
		defer writer.WriteString("\n") //nolint:errcheck // without the line, the program does not run
		files = append(files, reader)
		cmd = underInit(cmd)
	}
	prog, err := newProgram(cmd)
	if err != nil {
		return child{}, err
	}
	l := launch{cell: c, program: prog, limits: c.limits(spec), lifeline: line}
	for _, file := range files {
		c.givePipe(file)
		fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, len(files))
		if err != nil {
			return child{}, err
		}
		defer unix.Close(fd)
		l.descriptors = append(l.descriptors, uintptr(fd))
	}
	l.ruleset, err = c.openRuleset(spec)
	if err != nil {
		return child{}, fmt.Errorf("cannot make the Landlock rules: %w", err)
	}
	defer unix.Close(l.ruleset)

	if c.isIsolated() {
		return l.spawn(filterKind{isolated: true})
	}
	abi, _ := landlockABI()
	kind := filterKind{scopedSignals: abi >= abiSignals, ownUser: c.ownUser(), supervised: true}
	started, err := l.spawn(kind)
	if errors.Is(err, unix.EBUSY) { // a process can have one supervisor, and a container's has come first
		kind.supervised = false
		return l.spawn(kind)
	}
	return started, err
}

// openRuleset returns a descriptor of the cell's Landlock rules, which the caller closes.
func (c *Cell) openRuleset(spec Spec) (int, error) {
	if c.room != nil {
		return unix.FcntlInt(uintptr(c.room.ruleset), unix.F_DUPFD_CLOEXEC, 0)
	}
	return newJailRuleset(c.Scratch, spec.Readable)
}

// givePipe makes the cell's user the owner of a pipe, so that the program can open it as /dev/stdout.
func (c *Cell) givePipe(file *os.File) {
	if c.uid != sameUser && isPipe(file) {
		_ = file.Chown(c.uid, c.uid)
	}
}

func isPipe(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().Type() == fs.ModeNamedPipe
}

// spawn starts a process that confines itself, step by step, and then runs the program.
// If any step fails, the program does not run.
func (l launch) spawn(kind filterKind) (child, error) {
	execution, err := newExecution()
	if err != nil {
		return child{}, err
	}
	defer execution.await()

	group := &signalOwner{kind: ownerIsGroup}
	p := newPlan(&group.id)
	if kind.isolated {
		p.isolate(l.cell.room.namespaces, new(int32))
		p.dropPrivileges(l.cell.uid, l.cell.held)
		p.dieWithParent()
	} else {
		p.dropPrivileges(l.cell.uid, l.cell.held)
		p.tieGroup(l.lifeline.Ends(), group)
	}
	p.restrictPaths(l.ruleset)
	filtering := p.restrictCalls(kind) // while descriptors are shared, so that the listener is this process's
	p.keepOnly(l.descriptors)
	p.setLimits(l.limits)
	p.resetSignals()
	p.execute(l.program)
	pid, err := p.run()

	listener := int(p.steps[filtering].result)
	if err != nil && listener != noListener {
		_ = unix.Close(listener)
	}
	return child{pid, listener}, err
}

// An execution is a pipe that closes when execve is complete. This process resumes a little
// sooner, when /proc would still show its memory as the program's.
type execution [2]int

const (
	readEnd  = 0
	writeEnd = 1
)

func newExecution() (execution, error) {
	var e execution
	err := unix.Pipe2(e[:], unix.O_CLOEXEC)
	return e, err
}

func (e execution) await() {
	defer unix.Close(e[readEnd])
	_ = unix.Close(e[writeEnd])
	for {
		_, err := unix.Read(e[readEnd], make([]byte, 1))
		if !errors.Is(err, unix.EINTR) {
			return
		}
	}
}
