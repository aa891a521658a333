package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/internal/jail"
	"github.com/sinksafe/sinksafe/internal/limit"
	"github.com/sinksafe/sinksafe/internal/proc"
)

const defaultScriptName = ".script"

var defaultJail = jail.Spec{
	CPU:       20 * time.Second,
	Memory:    512 << 20,
	Scratch:   64 << 20,
	Processes: 64,
}

// An Option changes a jail. The sink has the limits on time and output.
type Option struct{ apply func(*settings) error }

type settings struct {
	jail       jail.Spec
	args       []string
	scriptName string
	workspace  *proc.Workspace // nil without WithWorkspace
}

func newSettings(opts []Option) (*settings, error) {
	s := &settings{scriptName: defaultScriptName}
	for _, opt := range opts {
		if err := opt.apply(s); err != nil {
			return nil, err
		}
	}
	defaults := defaultJail
	if s.workspace != nil {
		defaults = proc.BuildLimits
	}
	s.jail.CPU = cmp.Or(s.jail.CPU, defaults.CPU)
	s.jail.Memory = cmp.Or(s.jail.Memory, defaults.Memory)
	s.jail.Scratch = cmp.Or(s.jail.Scratch, defaults.Scratch)
	s.jail.Processes = cmp.Or(s.jail.Processes, defaults.Processes)
	return s, nil
}

// WithWorkspace has an interpreter run its scripts in ws, where what they write lasts from call to
// call. They can use the toolchains on this process's PATH, and cannot read the original.
//
// The limits then suit a build: an hour of processor time, 8 GiB of memory, 4,096 processes and
// threads, and 16 GiB on the whole workspace in place of the scratch directory. The other options
// replace them as usual.
func WithWorkspace(ws *Workspace) Option {
	return Option{func(s *settings) error {
		if ws == nil || ws.programs == nil {
			return errors.New("WithWorkspace needs a Workspace from NewWorkspace")
		}
		s.workspace = ws.programs
		return nil
	}}
}

// WithMaxCPU replaces the limit of 20 seconds of processor time for each process.
// It is rounded up to whole seconds.
func WithMaxCPU(d time.Duration) Option {
	return Option{func(s *settings) error { return limit.Set(&s.jail.CPU, d) }}
}

// WithMaxMemoryBytes replaces the limit of 512 MiB on memory.
func WithMaxMemoryBytes(n int64) Option {
	return Option{func(s *settings) error { return limit.Set(&s.jail.Memory, n) }}
}

// WithMaxScratchBytes replaces the limit of 64 MiB on the scratch directory, which
// includes the input files.
func WithMaxScratchBytes(n int64) Option {
	return Option{func(s *settings) error { return limit.Set(&s.jail.Scratch, n) }}
}

// WithMaxProcesses replaces the limit of 64 processes and threads at once.
func WithMaxProcesses(n int) Option {
	return Option{func(s *settings) error { return limit.Set(&s.jail.Processes, n) }}
}

// WithReadable lets the jail read more files, or directories with all that is in them,
// such as a set of packages. Each must exist.
func WithReadable(paths ...string) Option {
	return Option{func(s *settings) error {
		for _, path := range paths {
			if _, err := os.Stat(path); err != nil {
				return err
			}
			absolute, err := filepath.Abs(path)
			if err != nil {
				return err
			}
			s.jail = s.jail.WithReadable(absolute)
		}
		return nil
	}}
}

// WithArgs gives an interpreter arguments, which come before the script's name.
func WithArgs(args ...string) Option {
	return Option{func(s *settings) error {
		s.args = append(s.args, args...)
		return nil
	}}
}

// WithScriptName replaces ".script" as the name of the script in the scratch directory,
// for an interpreter that goes by the extension, as in "main.mjs".
func WithScriptName(name string) Option {
	return Option{func(s *settings) error {
		isFileName := filepath.IsLocal(name) && filepath.Base(name) == name && name != "."
		if !isFileName {
			return fmt.Errorf("the script's name %q must be that of a plain file", name)
		}
		if strings.HasPrefix(name, "-") {
			return fmt.Errorf("the script's name %q would be read as an option", name)
		}
		s.scriptName = name
		return nil
	}}
}
