package command

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sinksafe/sinksafe/internal/searchpath"
)

const probeTimeout = 30 * time.Second

// A Probe finds out whether a program behaves as the plans for it assume. The program runs
// in its own directory and is asked about its own file, so a probe writes nothing.
type Probe func(run runner, name string) error

// A runner returns the fields of a program's output, and whether it exited with zero.
type runner func(args ...string) (fields []string, ok bool)

// passed holds the paths of the programs that have passed their probe.
var passed sync.Map

// Try probes the program that PATH has under a name. One that is absent passes, since a
// line can be checked without it, and cannot run.
func Try(name string, probe Probe) error {
	path, err := exec.LookPath(name)
	if err != nil {
		return nil // it is absent
	}
	_, known := passed.Load(path)
	if known {
		return nil
	}

	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	run := func(args ...string) ([]string, bool) {
		cmd := exec.CommandContext(ctx, name, args...) //nolint:gosec // the names and the probes are constants
		cmd.Dir = filepath.Dir(path)
		cmd.Env = searchpath.Environment()
		output, err := cmd.Output()
		return strings.Fields(string(output)), err == nil
	}
	err = probe(run, filepath.Base(path))
	if err != nil {
		return fmt.Errorf("%s %w; install GNU coreutils and findutils first in PATH, or leave the program out of the list", path, err)
	}
	passed.Store(path, true)
	return nil
}

// bracketed returns a pattern for name that relies on what [quoter] does: a [ in a class is plain.
func bracketed(name string) string { return "[[" + name[:1] + "]" + name[1:] }

// hides returns an error unless the extra arguments take a name out of a program's output,
// without making it fail.
func hides(run runner, args, extra []string, name string) error {
	before, okBefore := run(args...)
	after, okAfter := run(slices.Concat(args, extra)...)
	if !slices.Contains(before, name) || slices.Contains(after, name) || okAfter != okBefore {
		return fmt.Errorf("cannot leave denied names out with %s", extra[0])
	}
	return nil
}

// LsIgnores is the probe of ls.
func LsIgnores(run runner, name string) error {
	return hides(run, nil, []string{"--ignore=" + bracketed(name)}, name)
}

// DuExcludes is the probe of du.
func DuExcludes(run runner, name string) error {
	return hides(run, []string{"-a"}, []string{"--exclude=./" + bracketed(name)}, "./"+name)
}

// FindPrunes is the probe of find.
func FindPrunes(run runner, name string) error {
	return hides(run, []string{".", "-maxdepth", "1"}, []string{"-path", "./" + bracketed(name), "-prune", "-o", "-print"}, "./"+name)
}

// StatFormats is the probe of stat. That of the BSDs gives -t a value, and would then take
// the text after -c for a file.
func StatFormats(run runner, name string) error {
	fields, _ := run("-c", "%n", name)
	if !slices.Equal(fields, []string{name}) {
		return errors.New("does not take a format with -c")
	}
	return nil
}
