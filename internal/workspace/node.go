package workspace

import (
	"crypto/sha256"
	"io/fs"
	"time"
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

// A node is a name that the original and the copy had in common.
type node struct {
	State // in the original

	copyTarget string    // a symlink's target in the copy
	modified   time.Time // a directory's time in the original
	stamp      stamp     // of a file in the copy, when that was last known to be in this State
	children   map[string]*node
}

// joinName joins a part to a name that is relative to the root.
func joinName(directory, part string) string {
	if directory == "." {
		return part
	}
	return directory + "/" + part
}
