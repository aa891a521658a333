package atomicfs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// temporaryPrefix starts the name of a write that has not finished.
const temporaryPrefix = ".sinksafe-"

// IsTemporary reports whether name is that of a write that has not finished.
func IsTemporary(name string) bool { return strings.HasPrefix(name, temporaryPrefix) }

// The reasons why a file cannot be replaced by one like it.
var (
	ErrAccessNotKept = errors.New("its owner, permissions or attributes cannot be kept")
	ErrPrivileged    = errors.New("it is a program that runs with privileges")
)

// errNoUnnamedFiles says that the system cannot make a file first and name it later.
var errNoUnnamedFiles = errors.New("files without a name are not supported")

// privateMode keeps a file to its owner until it has the access of the one it replaces. It
// also voids whatever the directory's default ACL would give to others.
const privateMode = 0o600

// A Write puts content under a name, whole or not at all.
type Write struct {
	Directory *os.Root
	Name      string
	Content   []byte
	// Old is the file to replace, whose owner, permissions and attributes the new one gets.
	// If it is nil, the new file has Mode, less the umask.
	Old  *os.File
	Mode fs.FileMode
	// LastCheck, if it is not nil, is called just before the file gets its name, and stops that by an error.
	LastCheck func() error
}

// Do prepares the file and then gives it its name.
//
// Where the system allows, the file has no name until it is complete, so a kill leaves
// nothing behind. Replacing still takes a temporary name, for the span of two system calls.
func (w Write) Do(ctx context.Context) error {
	if w.Old != nil {
		err := CheckUnprivileged(w.Old)
		if err != nil {
			return err
		}
		w.Mode = privateMode
	}
	temporary := temporaryPrefix + rand.Text()
	err := w.byUnnamedFile(ctx, temporary)
	if errors.Is(err, errNoUnnamedFiles) {
		err = w.byNamedFile(ctx, temporary)
	}
	if err != nil {
		_ = w.Directory.Remove(temporary) // if it got that far
	}
	return err
}

// byNamedFile works on every system, but a kill can leave the temporary name behind.
func (w Write) byNamedFile(ctx context.Context, temporary string) error {
	file, err := w.Directory.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, w.Mode)
	if err != nil {
		return err
	}
	err = w.fill(ctx, file)
	closeErr := file.Close()
	if err != nil {
		return err
	}
	if closeErr != nil {
		return closeErr
	}
	return w.Directory.Rename(temporary, w.Name)
}

// fill gives file its content and its access, and has both reach the disk.
func (w Write) fill(ctx context.Context, file *os.File) error {
	_, err := file.Write(w.Content)
	if err != nil {
		return err
	}
	if w.Old != nil {
		err = copyAccess(file, w.Old)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrAccessNotKept, err)
		}
	}
	err = file.Sync()
	if err != nil {
		return err
	}
	if ctx.Err() != nil || w.LastCheck == nil {
		return ctx.Err()
	}
	return w.LastCheck()
}

// CheckUnprivileged refuses to replace a program that runs with privileges, since they must not
// pass to content that a model wrote.
func CheckUnprivileged(old *os.File) error {
	const groupMayRun = 0o010 // without this, setgid gives no privilege
	info, err := old.Stat()
	if err != nil {
		return err
	}
	mode := info.Mode()
	isSetuid := mode&fs.ModeSetuid != 0
	isSetgid := mode&fs.ModeSetgid != 0 && mode&groupMayRun != 0
	if isSetuid || isSetgid || hasCapabilities(old) {
		return ErrPrivileged
	}
	return nil
}
