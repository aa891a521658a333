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

	"github.com/sinksafe/sinksafe/internal/command/ignore"
	"github.com/sinksafe/sinksafe/internal/searchpath"
)

const probeTimeout = 30 * time.Second

// An installation is what start-up has learnt of a program.
type installation struct {
	isMissing  bool                    // it is optional, and is not in PATH
	hasSandbox bool                    // sed takes --sandbox
	fileTypes  map[string]ignore.Rules // those of rg -t
}

// A probe finds out whether a program behaves as the plans for it assume. The program runs
// in its own directory and is asked about itself, so a probe writes nothing.
type probe func(run runner, name string) (installation, error)

var probes = map[Special]probe{Du: probeDu, Find: probeFind, Ls: probeLs, Rg: probeRg, Sed: probeSed, Stat: probeStat}

// A runner returns the fields of a program's output, and whether it exited with zero.
type runner func(args ...string) (fields []string, ok bool)

// passed holds the installation of each program that has passed its probe, by its path.
var passed sync.Map

// probeInstalled looks an optional program up in PATH, and probes it if it needs that. Any other
// is taken on trust: a line can be checked without it, and then cannot run.
func probeInstalled(d Declaration) (installation, error) {
	if !d.IsOptional || d.Special.isBuiltin() {
		return installation{}, nil
	}
	path, err := exec.LookPath(d.Name)
	if err != nil {
		return installation{isMissing: true}, nil // the others still work
	}
	probe, isNeeded := probes[d.Special]
	if !isNeeded {
		return installation{}, nil
	}
	cached, _ := passed.Load(path)
	known, isKnown := cached.(installation)
	if isKnown {
		return known, nil
	}

	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	run := func(args ...string) ([]string, bool) {
		cmd := exec.CommandContext(ctx, d.Name, args...) //nolint:gosec // the names and the probes are constants
		cmd.Dir = filepath.Dir(path)
		cmd.Env = searchpath.Environment()
		output, err := cmd.Output()
		return strings.Fields(string(output)), err == nil
	}
	found, err := probe(run, filepath.Base(path))
	if err != nil {
		return installation{}, fmt.Errorf("%s %w; install GNU coreutils and findutils first in PATH, or leave the program out of the list", path, err)
	}
	passed.Store(path, found)
	return found, nil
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

func probeLs(run runner, name string) (installation, error) {
	return installation{}, checkHides(run, nil, []string{"--ignore=" + bracketed(name)}, name)
}

func probeDu(run runner, name string) (installation, error) {
	return installation{}, checkHides(run, []string{"-a"}, []string{"--exclude=./" + bracketed(name)}, "./"+name)
}

func probeFind(run runner, name string) (installation, error) {
	args := []string{".", "-maxdepth", "1"}
	pruning := []string{"-path", "./" + bracketed(name), "-prune", "-o", "-print"}
	return installation{}, checkHides(run, args, pruning, "./"+name)
}

// probeStat fails the stat of the BSDs, which gives -t a value, and would then take the text
// after -c for a file.
func probeStat(run runner, name string) (installation, error) {
	fields, _ := run("-c", "%n", name)
	if !slices.Equal(fields, []string{name}) {
		return installation{}, errors.New("does not take a format with -c")
	}
	return installation{}, nil
}

func probeSed(run runner, _ string) (installation, error) {
	_, hasSandbox := run("--sandbox", "-n", "p")
	return installation{hasSandbox: hasSandbox}, nil
}

// probeRg learns the file types, which rg lists as "go: *.go" and "js: *.js, *.jsx". An rg that
// cannot list them is of no use, and counts as missing.
func probeRg(run runner, _ string) (installation, error) {
	fields, ok := run(append(slices.Clone(rgConfinement), "--type-list")...)
	types := map[string]ignore.Rules{}
	name := ""
	for _, field := range fields {
		heading, isHeading := strings.CutSuffix(field, ":")
		if isHeading {
			name = heading
			continue
		}
		globs := ignore.Parse(strings.TrimSuffix(field, ","))
		types[name] = append(types[name], globs...)
		types["all"] = append(types["all"], globs...)
	}
	return installation{isMissing: !ok, fileTypes: types}, nil
}
