package workspace

import (
	"crypto/sha256"
	"io/fs"
	"path"
	"time"

	"github.com/sinksafe/sinksafe/internal/fsroot"
)

// A Kind is what a name stands for.
type Kind uint8

// The kinds. Special is any other, such as a FIFO.
const (
	Missing Kind = iota
	File
	Directory
	Symlink
	Special
)

func kindOf(mode fs.FileMode) Kind {
	switch mode.Type() {
	case 0:
		return File
	case fs.ModeDir:
		return Directory
	case fs.ModeSymlink:
		return Symlink
	}
	return Special
}

type digest = [sha256.Size]byte

// A State is all that counts about one name. Two are equal if there is no change between them.
type State struct {
	Kind   Kind
	Perm   fs.FileMode // of a file or a directory
	Size   int64       // of a file
	Digest digest      // of a file
	Target string      // of a symlink
}

// Mode returns the type and the permissions.
func (s State) Mode() fs.FileMode {
	types := map[Kind]fs.FileMode{Directory: fs.ModeDir, Symlink: fs.ModeSymlink}
	return types[s.Kind] | s.Perm
}

// A node is a name that the original and the copy had in common.
type node struct {
	State // in the original

	copyTarget string    // a symlink's target in the copy
	modified   time.Time // a directory's time in the original
	stamp      stamp     // of a file in the copy, when that was last known to be in this State
	children   map[string]*node
}

// child returns nil if n has no such child, or is nil itself.
func (n *node) child(part string) *node {
	if n == nil {
		return nil
	}
	return n.children[part]
}

// find returns the node with a name below n, or nil.
func (n *node) find(name string) *node {
	for _, part := range fsroot.Split(name) {
		n = n.child(part)
	}
	return n
}

// state is Missing for a nil node.
func (n *node) state() State {
	if n == nil {
		return State{}
	}
	return n.State
}

// walk calls visit for all that is below n, whose own name is name.
func (n *node) walk(name string, visit func(name string, below *node)) {
	for part, child := range n.children {
		childName := joinName(name, part)
		visit(childName, child)
		child.walk(childName, visit)
	}
}

// record notes in the tree below n that the original now has a change.
func (n *node) record(change *Change) {
	parent := n.find(path.Dir(change.Name))
	if parent.state().Kind != Directory {
		return
	}
	part := path.Base(change.Name)
	present := parent.child(part)
	switch {
	case change.New.Kind == Missing:
		delete(parent.children, part)
	case change.New.Kind != Directory:
		parent.children[part] = &node{State: change.New, copyTarget: change.copyTarget}
	case present.state().Kind == Directory:
		present.State = change.New
	default:
		parent.children[part] = &node{State: change.New, children: map[string]*node{}}
	}
}
