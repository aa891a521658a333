package workspace

import (
	"context"
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path"
	"sync"
	"syscall"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	bufferBytes = 128 << 10

	// O_NONBLOCK means nothing for a regular file, but spares package os four system calls.
	createFlags = os.O_WRONLY | os.O_CREATE | os.O_EXCL | syscall.O_NONBLOCK

	// maxCopyAttempts is how often a file is copied while it keeps changing.
	maxCopyAttempts = 5
)

var buffers = sync.Pool{New: func() any { return new([bufferBytes]byte) }}

// A copier makes the tree that a survey has chosen. Nothing else writes to the copy meanwhile.
type copier struct {
	*crew
	original   *fsroot.Root
	bytes      *quota
	unreadable list[string]
}

// copyTree fills the directory at hostPath, and gives each file of the tree its State. It takes
// out of the tree, and returns, the files that could not be read.
func copyTree(ctx context.Context, original *fsroot.Root, top *node, hostPath string, maxBytes int64) ([]string, error) {
	from, err := original.OpenDirectory(".")
	if err != nil {
		return nil, err
	}
	defer from.Close()
	to, err := os.OpenRoot(hostPath)
	if err != nil {
		return nil, err
	}
	defer to.Close()
	c := &copier{original: original, bytes: byteQuota(maxBytes)}
	err = withCrew(ctx, func(workers *crew) error {
		c.crew = workers
		err := c.children(from, to, ".", top)
		if err != nil {
			return err
		}
		return finishDirectory(to, ".", top)
	})
	return c.unreadable.items, err
}

func (c *copier) children(from, to *os.Root, name string, parent *node) error {
	var group sync.WaitGroup
	defer group.Wait()
	for part, child := range parent.children {
		childName := joinName(name, part)
		err := c.ctx.Err()
		if err != nil {
			return err
		}
		switch child.Kind {
		case Directory:
			c.start(&group, func() error { return c.subdirectory(from, to, childName, child) })
		case Symlink:
			err = to.Symlink(child.copyTarget, part)
		default:
			err = c.file(from, to, childName, child)
		}
		if isUnreadable(err) {
			delete(parent.children, part)
			c.unreadable.add(childName)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) subdirectory(fromParent, toParent *os.Root, name string, directory *node) error {
	part := path.Base(name)
	err := toParent.Mkdir(part, privateMode)
	if err != nil {
		return err
	}
	from, err := fsroot.OpenSubdirectory(fromParent, part)
	if isUnreadable(err) {
		clear(directory.children)
		return finishDirectory(toParent, part, directory)
	}
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := toParent.OpenRoot(part)
	if err != nil {
		return err
	}
	defer to.Close()
	err = c.children(from, to, name, directory)
	if err != nil {
		return err
	}
	return finishDirectory(toParent, part, directory)
}

// finishDirectory comes after the children, which would change the time and may need the right to write.
func finishDirectory(parent *os.Root, part string, directory *node) error {
	err := parent.Chtimes(part, time.Time{}, directory.modified)
	if err != nil {
		return err
	}
	return parent.Chmod(part, directory.Perm)
}

// file copies a file again if it changed meanwhile. Of one that never rests, such as a log, the
// last attempt stands: its State is that of the bytes that were copied, so no change to it can
// be applied over what the original really holds.
func (c *copier) file(from, to *os.Root, name string, file *node) error {
	for attempt := 1; ; attempt++ {
		isSteady, err := c.fileOnce(from, to, name, file)
		if err != nil || isSteady || attempt == maxCopyAttempts {
			return err
		}
		c.bytes.used.Add(-file.Size)
		err = to.Remove(path.Base(name))
		if err != nil {
			return err
		}
	}
}

func (c *copier) fileOnce(from, to *os.Root, name string, file *node) (isSteady bool, err error) {
	part := path.Base(name)
	source, before, err := fsroot.OpenRegular(from, part)
	if err != nil {
		return false, err
	}
	defer source.Close()
	if fsroot.HasHardLinks(before) && !c.acceptsHardLink(name) { // it may have become one since the survey
		return false, refuse.New(sinksafe.CodePathChanged, "it is a hard link to a denied file")
	}
	err = c.bytes.take(before.Size())
	if err != nil {
		return false, err
	}
	file.State, err = writeCopy(c.ctx, to, part, source, before)
	if err != nil {
		return false, err
	}
	copied, err := to.Lstat(part)
	if err != nil {
		return false, err
	}
	file.stamp = stampOf(copied)
	after, err := source.Stat()
	if err != nil {
		return false, err
	}
	return isSameVersion(before, after), nil
}

func (c *copier) acceptsHardLink(name string) bool {
	_, err := c.original.Check("./" + name)
	return err == nil
}

// isSameVersion reports whether nothing was done to a file between two looks at it.
func isSameVersion(before, after fs.FileInfo) bool {
	isSameContent := before.Size() == after.Size() && before.ModTime().Equal(after.ModTime())
	return isSameContent && os.SameFile(before, after) && stampOf(before) == stampOf(after)
}

// writeCopy makes a file with the content, permissions and time of source. It has no setuid bit.
func writeCopy(ctx context.Context, to *os.Root, part string, source *os.File, info fs.FileInfo) (State, error) {
	file, err := to.OpenFile(part, createFlags, privateMode)
	if err != nil {
		return State{}, err
	}
	defer file.Close()
	state, err := readFile(ctx, source, info, file)
	if err != nil {
		return State{}, err
	}
	err = file.Chmod(state.Perm)
	if err != nil {
		return State{}, err
	}
	err = file.Close()
	if err != nil {
		return State{}, err
	}
	return state, to.Chtimes(part, time.Time{}, info.ModTime())
}

// readFile writes a file's content to a writer, and returns the State of just those bytes. It reads
// no more than the size in info, however the file grows.
func readFile(ctx context.Context, file *os.File, info fs.FileInfo, to io.Writer) (State, error) {
	buffer := buffers.Get().(*[bufferBytes]byte) //nolint:forcetypeassert // the pool holds nothing else
	defer buffers.Put(buffer)
	hash := sha256.New()
	content := io.LimitReader(contextReader{ctx, file}, info.Size())
	size, err := io.CopyBuffer(io.MultiWriter(hash, to), content, buffer[:])
	if err != nil {
		return State{}, err
	}
	return State{Kind: File, Perm: info.Mode().Perm(), Size: size, Digest: digest(hash.Sum(nil))}, nil
}

// A contextReader stops when its context ends.
type contextReader struct {
	ctx    context.Context //nolint:containedctx // Read has no parameter for it
	reader io.Reader
}

func (r contextReader) Read(buffer []byte) (int, error) {
	err := r.ctx.Err()
	if err != nil {
		return 0, err
	}
	return r.reader.Read(buffer)
}
