package command

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/fsroot"
)

// A plan reads the directories that its program would. It does so level by level, which lets it
// read those of one level in parallel, and then visits what it has found in the program's order.

// directoriesPerChunk is how many directories one processor reads at a time.
const directoriesPerChunk = 4

// A route says where a program goes below a directory. Its functions may be called concurrently.
type route struct {
	passesOver entryFilter

	// enters is asked of each accepted directory, or symlink to one.
	enters func(entry checkedEntry, parent *walkedDirectory) bool
}

// An entryFilter reports whether a program will pass over an entry, whatever the root says of it.
// Such an entry needs no check, and so no lstat, which is most of what a plan costs.
type entryFilter func(fsroot.Entry) (isPassedOver bool)

func passOverNothing(fsroot.Entry) bool { return false }

// A walkedDirectory is one that a walk has entered.
type walkedDirectory struct {
	path     fsroot.Path
	fullName string           // as a program would print it
	depth    int              // 0 for the operand
	parent   *walkedDirectory // nil for the operand
	entries  []checkedEntry   // without those that are passed over
}

// walk visits what is below a directory operand, depth first.
func (s *scanner) walk(top operand, way route, visit func(checkedEntry)) error {
	tree := &walkedDirectory{path: top.path, fullName: top.text}
	level := []*walkedDirectory{tree}
	for len(level) > 0 {
		err := s.readLevel(level, way)
		if err != nil {
			return err
		}
		level = levelBelow(level)
	}
	tree.visitEach(visit)
	return nil
}

// readLevel fills in the entries of each directory.
func (s *scanner) readLevel(level []*walkedDirectory, way route) error {
	return inParallel(len(level), directoriesPerChunk, func(start, end int) error {
		for _, directory := range level[start:end] {
			entries, err := s.read(directory, way)
			if err != nil {
				return err
			}
			directory.entries = entries
		}
		return nil
	})
}

// read returns the entries of a directory that are not passed over, each with the result of its check.
func (s *scanner) read(directory *walkedDirectory, way route) ([]checkedEntry, error) {
	found, err := s.lister().Entries(directory.path, directory.fullName, directory.depth+1)
	if err != nil {
		return nil, err
	}
	entries, err := s.checkAll(slices.DeleteFunc(found, way.passesOver))
	if err != nil {
		return nil, err
	}
	for i, entry := range entries {
		if entry.refusal == nil && entry.path.IsDir() && way.enters(entry, directory) {
			entries[i].entered = &walkedDirectory{path: entry.path, fullName: entry.FullName(), depth: entry.Depth, parent: directory}
		}
	}
	return entries, nil
}

// levelBelow returns the directories to enter from those of a level.
func levelBelow(level []*walkedDirectory) []*walkedDirectory {
	var below []*walkedDirectory
	for _, directory := range level {
		for _, entry := range directory.entries {
			if entry.entered != nil {
				below = append(below, entry.entered)
			}
		}
	}
	return below
}

func (d *walkedDirectory) visitEach(visit func(checkedEntry)) {
	for _, entry := range d.entries {
		visit(entry)
		if entry.entered != nil {
			entry.entered.visitEach(visit)
		}
	}
}

// cameThrough reports whether a directory is d, or is on the walk's way to d.
func (d *walkedDirectory) cameThrough(directory fsroot.Path) bool {
	for on := d; on != nil; on = on.parent {
		if on.path.Target() == directory.Target() {
			return true
		}
	}
	return false
}
