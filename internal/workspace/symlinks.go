package workspace

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/fsroot"
)

const maxSymlinks = 40 // as on Linux

// An outcome is the original as it would be after some changes. Symlinks are judged there and not
// in the copy, which lacks what is denied, and has what is left out.
type outcome struct {
	root    *fsroot.Root
	changes map[string]*Change
	earlier map[string]*Change // those of the patches before, in a series
}

func (o outcome) changeTo(name string) *Change { return cmp.Or(o.changes[name], o.earlier[name]) }

// state leaves out a file's content and permissions.
func (o outcome) state(name string) State {
	if change := o.changeTo(name); change != nil {
		return change.New
	}
	for parent := range parentsOf(name) {
		if change := o.changeTo(parent); change != nil && !change.keepsDirectory() {
			return State{}
		}
	}
	hostPath := filepath.Join(o.root.HostPath(), name)
	info, err := os.Lstat(hostPath)
	if err != nil {
		return State{}
	}
	target, _ := os.Readlink(hostPath) // only a symlink has one
	return State{Kind: kindOf(info.Mode()), Target: target}
}

// A route is where following a name has led.
type route struct {
	isAccepted bool      // every step was inside the root, and off denied names
	end        Kind      // what is there
	changes    []*Change // those on the way
}

// follow resolves a name as the system would. It takes a part that is missing for a directory,
// as it may become one.
func (o outcome) follow(name string) route {
	var r route
	var position []string
	pending := fsroot.Split(name)
	for symlinks := 0; len(pending) > 0; {
		part := pending[0]
		pending = pending[1:]
		if part == ".." {
			if len(position) == 0 {
				return r
			}
			position = position[:len(position)-1]
			continue
		}
		next := path.Join(path.Join(position...), part)
		if isReserved(part) || o.root.Denies(next) {
			return r
		}
		if change := o.changes[next]; change != nil && !change.keepsDirectory() {
			r.changes = append(r.changes, change)
		}
		state := o.state(next)
		if state.Kind != Symlink {
			position = append(position, part)
			continue
		}
		symlinks++
		parts := fsroot.Split(state.Target)
		isInside := true
		if fsroot.IsAbs(state.Target) {
			parts, isInside = o.root.CutRoot(state.Target)
			position = nil
		}
		if !isInside || symlinks > maxSymlinks {
			return r
		}
		pending = slices.Concat(parts, pending)
	}
	end := path.Join(".", path.Join(position...))
	r.end = o.state(end).Kind
	r.isAccepted = o.accepts(end, r.end)
	return r
}

func (o outcome) accepts(name string, kind Kind) bool {
	if name == "." {
		return true
	}
	_, err := o.root.Judge(name, kind == Directory)
	if err == nil && kind == File && o.changeTo(name) == nil {
		_, err = o.root.Check("./" + name) // it may be a hard link to a denied file
	}
	return err == nil && kind != Special
}

// allowsSymlink reports whether a change may make the symlink that it does.
func (o outcome) allowsSymlink(change *Change) bool {
	levels := strings.Count(change.Name, "/")
	if !fsroot.ClimbsAtMost(change.New.Target, levels) {
		return false
	}
	r := o.follow(change.Name)
	judged, err := o.root.Judge(change.Name, r.end == Directory)
	if !r.isAccepted || err != nil || judged.WritableByProgram() != nil {
		return false
	}
	// With a symlink from .docker to a directory, a file there would have a denied name as well.
	mayHoldDenied := o.root.DeniesBelow(change.Name)
	return r.end == File || !mayHoldDenied
}

// omitEscapes takes out the new symlinks that are not allowed, and the changes by which one that
// is there already would come to lead outside or to a denied name.
func (w *Workspace) omitEscapes(found *draft, earlier map[string]*Change) {
	after := outcome{root: w.original, changes: found.changes, earlier: earlier}
	changesRoutes := false
	for _, change := range found.remaining() {
		if change.New.Kind == Symlink && !after.allowsSymlink(change) {
			found.omit(change, reasonLeadsOut)
		}
		changesRoutes = changesRoutes || change.New.Kind == Symlink || change.Old.Kind == Symlink
	}
	if !changesRoutes {
		return
	}
	before := outcome{root: w.original, earlier: earlier}
	for _, name := range slices.AppendSeq(w.possibleSymlinks(), maps.Keys(earlier)) {
		if found.changes[name] != nil || before.state(name).Kind != Symlink {
			continue
		}
		r := after.follow(name)
		if r.isAccepted || len(r.changes) == 0 || !before.follow(name).isAccepted {
			continue
		}
		for _, change := range r.changes {
			found.omit(change, reasonRedirects)
		}
	}
}

// possibleSymlinks returns the names that were symlinks in the original, among others.
func (w *Workspace) possibleSymlinks() []string {
	names := slices.Clone(w.uncopied)
	w.base.walk(".", func(name string, below *node) {
		if below.Kind == Symlink {
			names = append(names, name)
		}
	})
	return names
}
