package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot"
)

// A surveyor decides what goes into the copy. It reads no file, so that a directory that is over
// a limit is refused quickly.
type surveyor struct {
	*crew
	original *fsroot.Root
	entries  *quota
	bytes    *quota
	uncopied list[string]
}

// survey returns the tree to copy, whose files have no State yet, and the names that it leaves out.
func survey(ctx context.Context, original *fsroot.Root, settings Settings) (*node, []string, error) {
	directory, err := original.OpenDirectory(".")
	if err != nil {
		return nil, nil, err
	}
	defer directory.Close()
	info, err := directory.Stat(".")
	if err != nil {
		return nil, nil, err
	}
	top := directoryNode(info)
	top.Perm |= privateMode
	s := &surveyor{original: original, entries: entryQuota(settings.MaxEntries), bytes: byteQuota(settings.MaxBytes)}
	err = withCrew(ctx, func(c *crew) error {
		s.crew = c
		return s.directory(directory, ".", top)
	})
	return top, s.uncopied.items, err
}

func directoryNode(info fs.FileInfo) *node {
	state := State{Kind: Directory, Perm: info.Mode().Perm()}
	return &node{State: state, modified: info.ModTime(), children: map[string]*node{}}
}

func (s *surveyor) directory(directory *os.Root, name string, parent *node) error {
	entries, err := fsroot.ListAll(directory, s.entries.count)
	if err != nil {
		return err
	}
	var group sync.WaitGroup
	defer group.Wait()
	for _, entry := range entries {
		childName := joinName(name, entry.Name())
		child, err := s.entry(directory, childName, entry)
		if err != nil {
			return err
		}
		if child == nil {
			s.uncopied.add(childName)
			continue
		}
		parent.children[entry.Name()] = child
		if child.Kind == Directory {
			s.start(&group, func() error { return s.subdirectory(directory, childName, child) })
		}
	}
	return nil
}

// subdirectory takes one that is gone or closed to this process as empty.
func (s *surveyor) subdirectory(parent *os.Root, name string, child *node) error {
	directory, err := fsroot.OpenSubdirectory(parent, path.Base(name))
	if isUnreadable(err) {
		s.uncopied.add(name)
		return nil
	}
	if err != nil {
		return err
	}
	defer directory.Close()
	return s.directory(directory, name, child)
}

// isUnreadable reports whether an error says that a name is gone, has become something else, or
// is closed to this process.
func isUnreadable(err error) bool {
	code := sinksafe.Code(err)
	hasChanged := code == sinksafe.CodePathChanged || code == sinksafe.CodeFileType
	return hasChanged || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

// entry returns the node for an entry, or nil if it stays out of the copy.
func (s *surveyor) entry(directory *os.Root, name string, entry fs.DirEntry) (*node, error) {
	info, err := entry.Info()
	if err != nil {
		return nil, err
	}
	kind := kindOf(info.Mode())
	switch {
	case isReserved(entry.Name()), kind == Special:
		return nil, nil
	case kind == Symlink:
		return s.symlink(directory, name), nil
	case !s.accepts(name, info):
		return nil, nil
	case kind == Directory:
		return directoryNode(info), nil
	}
	return &node{State: State{Kind: File}}, s.bytes.take(info.Size())
}

func (s *surveyor) accepts(name string, info fs.FileInfo) bool {
	_, err := s.original.JudgeLastPart(name, info.IsDir())
	if err == nil && !info.IsDir() && fsroot.HasHardLinks(info) {
		_, err = s.original.Check("./" + name)
	}
	return err == nil
}

// symlink returns the node for a symlink, or nil if it stays out of the copy.
func (s *surveyor) symlink(directory *os.Root, name string) *node {
	target, err := directory.Readlink(path.Base(name))
	if err != nil {
		return nil
	}
	link := &node{State: State{Kind: Symlink, Target: target}}
	_, err = s.original.CheckEntry("./" + name)
	switch {
	case err == nil:
		link.copyTarget = relativeTarget(s.original, name, target)
	case sinksafe.Code(err) == sinksafe.CodeOutsideRoot:
		link.copyTarget = s.installedProgram(name, target)
	}
	if link.copyTarget == "" {
		return nil
	}
	return link
}

// relativeTarget rewrites a symlink's target that is absolute and inside the root, so that it leads
// to the same name in another tree. It returns any other as it is.
func relativeTarget(root *fsroot.Root, name, target string) string {
	rest, isInside := root.CutRoot(target)
	if !fsroot.IsAbs(target) || !isInside {
		return target
	}
	parents := fsroot.Split(path.Dir(name))
	for len(parents) > 0 && len(rest) > 0 && parents[0] == rest[0] {
		parents = parents[1:]
		rest = rest[1:]
	}
	relative := strings.Repeat("../", len(parents)) + strings.Join(rest, "/")
	if relative == "" {
		return "."
	}
	return strings.TrimSuffix(relative, "/")
}

// installedProgram returns the target in the copy for a symlink such as .venv/bin/python, and ""
// for any other that leads outside. It must lead from a bin directory to a program in another,
// which every user may read and run. Whether a jailed program can follow it is for the jail to say.
func (s *surveyor) installedProgram(name, target string) string {
	const anyoneMayReadAndRun = 0o005
	_, err := s.original.JudgeLastPart(name, false)
	if err != nil || path.Base(path.Dir(name)) != "bin" {
		return ""
	}
	program, err := filepath.EvalSymlinks(filepath.Join(s.original.HostPath(), name))
	if err != nil || filepath.Base(filepath.Dir(program)) != "bin" {
		return ""
	}
	_, isInside := s.original.CutRoot(program)
	info, err := os.Stat(program)
	if isInside || err != nil || !info.Mode().IsRegular() || info.Mode()&anyoneMayReadAndRun != anyoneMayReadAndRun {
		return ""
	}
	if fsroot.IsAbs(target) || !strings.Contains(target, "/") {
		return relativeTarget(s.original, name, target)
	}
	return program
}
