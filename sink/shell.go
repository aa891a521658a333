package sink

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/param"
)

// Shell starts programs, though never through a shell. A program gets no input,
// no terminal, and an environment of only PATH and LANG.
//
// It is not a jail: the program has all the rights of this process. On Unix its
// process group is killed when the call ends, which misses a child that has left
// the group. Elsewhere only the program itself is killed.
type Shell struct {
	core      *core
	workDir   string
	env       []string
	maxOutput int
}

// A ShellOption is an [Option] or a setting for [Shell] alone.
type ShellOption interface{ applyShell(*Shell) }

type shellOption func(*Shell)

func (o shellOption) applyShell(s *Shell) { o(s) }
func (o Option) applyShell(s *Shell)      { o.apply(s.core) }

// WithWorkDir runs programs in dir. Without it, each runs in a new, empty folder
// that is deleted when it ends.
func WithWorkDir(dir string) ShellOption { return shellOption(func(s *Shell) { s.workDir = dir }) }

// WithEnv adds variables, each written as "NAME=value", to the environment.
func WithEnv(vars ...string) ShellOption {
	return shellOption(func(s *Shell) { s.env = append(s.env, vars...) })
}

// WithMaxOutputBytes replaces the limit of 1 MiB on each of Stdout and Stderr.
func WithMaxOutputBytes(n int) ShellOption {
	return shellOption(func(s *Shell) { setLimit(&s.maxOutput, n) })
}

// NewShell returns a sink for commands.
func NewShell(opts ...ShellOption) *Shell {
	// A relative entry would find programs in a folder that the model can write.
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	s := &Shell{core: newCore(nil), env: []string{"LANG=C.UTF-8"}, maxOutput: 1 << 20}
	if len(path) > 0 { // an empty PATH means the working folder
		s.env = append(s.env, "PATH="+strings.Join(path, string(os.PathListSeparator)))
	}
	for _, opt := range opts {
		opt.applyShell(s)
	}
	return s
}

// AllowRun permits Run on what c binds.
func (s *Shell) AllowRun(c param.Command) capability.Permit {
	return capability.NewPermit(s.core, "shell.run", c)
}

// Run starts the program and waits for it. An exit code other than zero is not
// an error. Output past the limit is dropped and marked; a program that writes
// 64 MiB more is killed, with a Rejection. After that or a timeout, Run returns
// the output so far along with the error.
func (s *Shell) Run(ctx context.Context, g capability.Grant, argv param.Argv) (Output, error) {
	c := argv.Policy()
	return run(ctx, call{s.core, g, s.AllowRun(c), c.String()}, func() (out Output, err error) {
		dir := s.workDir
		if dir == "" {
			if dir, err = os.MkdirTemp("", "sinksafe-"); err != nil {
				return Output{}, fmt.Errorf("cannot make a working folder: %w", withoutPath(err))
			}
			defer os.RemoveAll(dir)
		}
		if err := argv.Recheck(); err != nil {
			return Output{}, err
		}
		return s.start(ctx, dir, argv.Args())
	})
}

func (s *Shell) start(ctx context.Context, dir string, args []string) (Output, error) {
	ctx, cancel := context.WithTimeout(ctx, s.core.timeout)
	defer cancel()
	stdout, stderr := &capture{limit: s.maxOutput, stop: cancel}, &capture{limit: s.maxOutput, stop: cancel}

	cmd := exec.CommandContext(ctx, args[0], args[1:]...) //nolint:gosec // args come from an Argv
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, s.env, stdout, stderr
	cmd.WaitDelay = time.Second // for children that keep the pipes open
	isolate(cmd)
	program := filepath.Base(args[0])
	if err := cmd.Start(); err != nil {
		return Output{ExitCode: -1}, fmt.Errorf("cannot start %s: %w", program, withoutPath(err))
	}
	err := cmd.Wait()
	_ = cmd.Cancel() // whatever it left running; usually there is nothing

	out := Output{
		Stdout: stdout.kept, Stderr: stderr.kept, ExitCode: cmd.ProcessState.ExitCode(),
		Truncated: stdout.dropped > 0 || stderr.dropped > 0 || errors.Is(err, exec.ErrWaitDelay),
	}
	switch {
	case stdout.flooded() || stderr.flooded():
		return out, refuse.TooLarge("the program was stopped: its output", int64(s.maxOutput))
	case err != nil && ctx.Err() != nil && !errors.Is(err, exec.ErrWaitDelay):
		return out, fmt.Errorf("%s was stopped: %w", program, ctx.Err())
	case cmd.ProcessState == nil:
		return out, fmt.Errorf("cannot wait for %s: %w", program, err)
	}
	return out, nil
}
