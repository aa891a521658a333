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

// A probe finds out whether a program behaves as the plans for it assume. The program runs
// in its own directory and is asked about its own file, so a probe writes nothing.
type probe func(run runner, name string) error

var probes = map[Special]probe{Du: probeDu, Find: probeFind, Ls: probeLs, Stat: probeStat}

// A runner returns the fields of a program's output, and whether it exited with zero.
type runner func(args ...string) (fields []string, ok bool)

// passed holds the paths of the programs that have passed their probe.
var passed sync.Map

// probeInstalled probes the program that PATH has under a name, if it needs that. One that is
// absent passes, since a line can be checked without it, and cannot run.
func probeInstalled(name string, special Special) error {
	probe, isNeeded := probes[special]
	if !isNeeded {
		return nil
	}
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

// bracketed returns a pattern for name that relies on what [patternQuoter] does: a [ in a class is plain.
func bracketed(name string) string { return "[[" + name[:1] + "]" + name[1:] }

// checkHides returns an error unless the extra arguments take a name out of a program's output,
// without making it fail.
func checkHides(run runner, args, extra []string, name string) error {
	before, okBefore := run(args...)
	after, okAfter := run(slices.Concat(args, extra)...)
	isLeftOut := slices.Contains(before, name) && !slices.Contains(after, name)
	if !isLeftOut || okAfter != okBefore {
		return fmt.Errorf("cannot leave denied names out with %s", extra[0])
	}
	return nil
}

func probeLs(run runner, name string) error {
	return checkHides(run, nil, []string{"--ignore=" + bracketed(name)}, name)
}

func probeDu(run runner, name string) error {
	return checkHides(run, []string{"-a"}, []string{"--exclude=./" + bracketed(name)}, "./"+name)
}

func probeFind(run runner, name string) error {
	args := []string{".", "-maxdepth", "1"}
	pruning := []string{"-path", "./" + bracketed(name), "-prune", "-o", "-print"}
	return checkHides(run, args, pruning, "./"+name)
}

// probeStat fails the stat of the BSDs, which gives -t a value, and would then take the text
// after -c for a file.
func probeStat(run runner, name string) error {
	fields, _ := run("-c", "%n", name)
	if !slices.Equal(fields, []string{name}) {
		return errors.New("does not take a format with -c")
	}
	return nil
}
