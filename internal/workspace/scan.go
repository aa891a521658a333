package workspace

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/workspace/gitignore"
	"github.com/sinksafe/sinksafe/internal/workspace/gitrepo"
)

var errUnsteady = errors.New(reasonUnsteady)

// A scanner finds what differs in the copy. All that it reads there is hostile, and may change
// meanwhile. So it follows no symlink, opens only regular files and directories, enters no
// directory that the rules refuse, and takes a file's State from the very bytes that it keeps.
type scanner struct {
	*crew
	original *fsroot.Root
	copy     *fsroot.Root
	settings Settings
	started  int64 // by the file system's clock
	isKept   func(name string, isDir bool) bool
	tracked  func() map[string]bool

	entries     *quota
	changed     *quota
	bytes       *quota
	ignoreBytes *quota

	changes   list[*Change]
	leftOut   list[Omission]
	leftFiles list[fs.FileInfo] // the regular files among those
}

// A place is a name in the copy, with what is known of it beforehand.
type place struct {
	name   string
	base   *node // nil if the name is new
	ignore *gitignore.List
}

func (at place) child(part string) place {
	return place{name: joinName(at.name, part), base: at.base.child(part), ignore: at.ignore}
}

func (w *Workspace) scan(ctx context.Context) (*draft, error) {
	started, err := w.clock()
	if err != nil {
		return nil, err
	}
	top, err := w.openCopy()
	if err != nil {
		return nil, err
	}
	defer top.Close()
	s := &scanner{
		original: w.original,
		copy:     w.copyRoot,
		settings: w.settings,
		started:  started,
		isKept:   w.isKept,
		tracked: sync.OnceValue(func() map[string]bool {
			return withParents(gitrepo.Tracked(ctx, w.original.HostPath()))
		}),
		entries:     entryQuota(2 * min(w.settings.MaxEntries, math.MaxInt/2)),
		changed:     changeCountQuota(w.settings.MaxChangedNames),
		bytes:       changeQuota(w.settings.MaxChangeBytes),
		ignoreBytes: byteQuota(maxIgnoreBytes),
	}
	err = withCrew(ctx, func(c *crew) error {
		s.crew = c
		return s.directory(top, place{name: ".", base: w.base, ignore: w.ignored})
	})
	if err != nil {
		return nil, err
	}
	found := newDraft(s.changes.items, s.leftOut.items)
	s.keepWhatWasMoved(found, w.base)
	return found, nil
}

// openCopy starts from the private directory, in case a program has put a symlink in the copy's place.
func (w *Workspace) openCopy() (*os.Root, error) {
	private, err := fsroot.NewRoot(w.Private, fsroot.Globs{})
	if err != nil {
		return nil, err
	}
	parts, _ := private.CutRoot(w.Copy)
	return private.OpenDirectory(strings.Join(parts, "/"))
}

func (s *scanner) directory(directory *os.Root, at place) error {
	entries, err := fsroot.ListAll(directory, s.entries.count)
	if err != nil {
		return err
	}
	isPresent := make(map[string]bool, len(entries))
	for _, entry := range entries {
		isPresent[entry.Name()] = true
	}
	if isPresent[ignoreFileName] {
		at.ignore = s.withIgnoreFile(at.ignore, directory, at.name)
	}
	if at.base != nil {
		for part := range at.base.children {
			if isPresent[part] {
				continue
			}
			err = s.removed(at.child(part))
			if err != nil {
				return err
			}
		}
	}

	var group sync.WaitGroup
	defer group.Wait()
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if isUntouched(at.base.child(entry.Name()), info) {
			continue
		}
		child := at.child(entry.Name())
		if info.IsDir() {
			s.start(&group, func() error { return s.entry(directory, child, info) })
		} else {
			s.run(func() error { return s.entry(directory, child, info) })
		}
	}
	return nil
}

func isUntouched(base *node, info fs.FileInfo) bool {
	return base != nil && base.stamp.matches(stampOf(info))
}

// entry turns a failure to read into an omission. What the original has under the name then stays.
func (s *scanner) entry(parent *os.Root, at place, info fs.FileInfo) error {
	var err error
	switch kindOf(info.Mode()) {
	case Directory:
		err = s.subdirectory(parent, at, info)
	case File:
		err = s.file(parent, at, info)
	case Symlink:
		err = s.symlink(parent, at)
	default:
		s.omit(at, info, reasonSpecial)
	}
	switch {
	case errors.Is(err, fs.ErrPermission):
		s.omit(at, info, reasonUnreadable)
	case errors.Is(err, errUnsteady), isUnreadable(err):
		s.omit(at, info, reasonUnsteady)
	default:
		return err
	}
	return nil
}

func (s *scanner) omit(at place, info fs.FileInfo, reason string) {
	s.leftOut.add(omission(at.name, info.IsDir(), reason))
	if info.Mode().IsRegular() {
		s.leftFiles.add(info)
	}
}

// admits reports whether the rules let a name change. If not, it records the omission.
func (s *scanner) admits(at place, isDir bool) bool {
	ignored, isIgnored := s.ignoredAs(at, isDir)
	reason := whyNotWritable(s.original, at.name, isDir)
	isAnIgnoredPart := isIgnored && strings.TrimSuffix(ignored.Name, "/") != at.name
	switch {
	case reason != "" && !isAnIgnoredPart:
		s.leftOut.add(omission(at.name, isDir, reason))
	case isIgnored:
		s.leftOut.add(ignored)
	default:
		return true
	}
	return false
}

// add records that a name is now in a State. If it was a directory and is none now, all that
// was in it is gone.
func (s *scanner) add(at place, change *Change) error {
	change.Name = at.name
	change.Old = at.base.state()
	s.changes.add(change)
	err := s.changed.take(1)
	if err != nil || !change.endsDirectory() {
		return err
	}
	at.ignore = nil // what a build left in the directory goes with it
	for part := range at.base.children {
		err = s.removed(at.child(part))
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) removed(at place) error {
	if !s.admits(at, at.base.Kind == Directory) {
		return nil
	}
	return s.add(at, &Change{})
}

func (s *scanner) subdirectory(parent *os.Root, at place, info fs.FileInfo) error {
	if at.name == ".git" && s.settings.Git { // the private repository is no change
		return nil
	}
	state := State{Kind: Directory, Perm: info.Mode().Perm()}
	wasDirectory := at.base.state().Kind == Directory
	hasChanged := state != at.base.state() && s.admits(at, true)
	if !wasDirectory && !hasChanged {
		return nil
	}
	directory, err := fsroot.OpenSubdirectory(parent, path.Base(at.name))
	if err != nil {
		return err
	}
	defer directory.Close()
	err = s.directory(directory, at)
	if err != nil || !hasChanged {
		return err
	}
	return s.add(at, &Change{New: state})
}

func (s *scanner) symlink(parent *os.Root, at place) error {
	target, err := parent.Readlink(path.Base(at.name))
	if err != nil {
		return errUnsteady
	}
	state := State{Kind: Symlink, Target: relativeTarget(s.copy, at.name, target)}
	if at.base != nil && (at.base.copyTarget == target || at.base.State == state) {
		return nil
	}
	// Under allow globs, one that leads to a directory may have a name that no file may.
	isDir := whyNotWritable(s.original, at.name, false) == reasonDenied && !s.original.Denies(at.name)
	if !s.admits(at, isDir) {
		return nil
	}
	return s.add(at, &Change{New: state, copyTarget: target})
}

func (s *scanner) file(parent *os.Root, at place, info fs.FileInfo) error {
	isSame, err := s.isOnlyTouched(parent, at, info)
	if err != nil || isSame {
		return err
	}
	if !s.admits(at, false) {
		s.leftFiles.add(info)
		return nil
	}
	file, info, err := fsroot.OpenRegular(parent, path.Base(at.name))
	if err != nil {
		return err
	}
	defer file.Close()
	switch {
	case info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0:
		s.omit(at, info, reasonSetuid)
		return nil
	case info.Size() > s.settings.MaxChangedFileBytes:
		s.omit(at, info, reasonTooLarge)
		return nil
	}
	err = s.bytes.take(info.Size())
	if err != nil {
		return err
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()))
	state, err := readSteadily(s.ctx, file, info, content)
	if err != nil || state == at.base.state() {
		return err
	}
	return s.add(at, &Change{New: state, newContent: content.Bytes()})
}

// isOnlyTouched reports whether a file with a new stamp is as it was. It then keeps that stamp,
// unless a write within the same tick of the clock could still leave it as it is.
func (s *scanner) isOnlyTouched(parent *os.Root, at place, info fs.FileInfo) (bool, error) {
	old := at.base.state()
	if old.Kind != File || old.Size != info.Size() || old.Perm != info.Mode()&^fs.ModeSticky {
		return false, nil
	}
	file, info, err := fsroot.OpenRegular(parent, path.Base(at.name))
	if err != nil {
		return false, err
	}
	defer file.Close()
	if info.Size() != old.Size {
		return false, nil
	}
	state, err := readSteadily(s.ctx, file, info, io.Discard)
	if err != nil || state != old {
		return false, err
	}
	if stampOf(info).changed < s.started {
		at.base.stamp = stampOf(info)
	}
	return true, nil
}

// readSteadily is readFile, but fails if the file was changed meanwhile.
func readSteadily(ctx context.Context, file *os.File, info fs.FileInfo, to io.Writer) (State, error) {
	state, err := readFile(ctx, file, info, to)
	if err != nil {
		return State{}, err
	}
	after, err := file.Stat()
	if err != nil {
		return State{}, err
	}
	if !isSameVersion(info, after) {
		return State{}, errUnsteady
	}
	return state, nil
}

// keepWhatWasMoved takes out the removal of a file whose new name is left out, as it would
// otherwise be lost. A file that is too large to read is known by its size alone.
func (s *scanner) keepWhatWasMoved(found *draft, base *node) {
	identity := func(of stamp) stamp {
		if of.size > s.settings.MaxChangedFileBytes {
			return stamp{size: of.size}
		}
		of.changed = 0 // a rename sets it
		return of
	}
	isLeftOut := map[stamp]bool{}
	for _, info := range s.leftFiles.items {
		of := stampOf(info)
		of.size = info.Size()
		isLeftOut[identity(of)] = true
	}
	for _, change := range found.remaining() {
		if change.Old.Size == 0 || change.New.Kind != Missing {
			continue
		}
		of := base.find(change.Name).stamp
		of.size = change.Old.Size
		if isLeftOut[identity(of)] {
			found.omit(change, reasonMoved)
		}
	}
}
