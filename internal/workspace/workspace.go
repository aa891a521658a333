package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/proc/scratch"
	"github.com/sinksafe/sinksafe/internal/workspace/gitignore"
)

const privateMode = 0o700

// Settings are what the application chose.
type Settings struct {
	MaxBytes   int64 // of the files that are copied
	MaxEntries int   // that are looked at in the original; the copy may have twice as many
	MaxCommits int   // in the original's history

	MaxChangedFileBytes int64    // of one file that comes back
	MaxChangeBytes      int64    // of all that come back
	MaxChangedNames     int      // in one Set, or in all the patches of a series
	Kept                []string // patterns for what comes back even if it is ignored
	Git                 bool
}

// DefaultSettings returns those that hold where the application chooses nothing.
func DefaultSettings() Settings {
	return Settings{
		MaxBytes:   4 << 30,
		MaxEntries: 500_000,
		MaxCommits: 200_000,

		MaxChangedFileBytes: 16 << 20,
		MaxChangeBytes:      256 << 20,
		MaxChangedNames:     100_000,
	}
}

// A Workspace is a private directory, with a copy of the original in it. Its paths are absolute,
// and have no symlink in them.
type Workspace struct {
	Private string // holds the three below. Programs must not be able to write to it.
	Copy    string // has the original's own name, since tools go by it
	Home    string
	Temp    string

	original *fsroot.Root
	copyRoot *fsroot.Root    // has no rules
	ignored  *gitignore.List // before any .gitignore in the copy
	kept     *gitignore.List
	gitHead  string // the commit that the private repository started at, if any
	settings Settings
	scratch  *scratch.Dir

	mu       sync.Mutex
	isClosed bool
	base     *node    // what the original and the copy last had in common
	uncopied []string // the names in the original that were left out of the copy
}

// New copies what the root accepts. The caller closes the Workspace.
func New(ctx context.Context, original *fsroot.Root, settings Settings) (*Workspace, error) {
	scratch.Sweep()
	private, err := scratch.NewHidden()
	if err != nil {
		return nil, err
	}
	w := &Workspace{original: original, ignored: buildOutput, kept: patterns(settings.Kept), settings: settings, scratch: private}
	err = w.fill(ctx)
	if err != nil {
		return nil, errors.Join(err, private.Remove())
	}
	return w, nil
}

func (w *Workspace) fill(ctx context.Context) error {
	err := w.makeDirectories()
	if err != nil {
		return err
	}
	release, err := lockToRead(ctx, w.original)
	if err != nil {
		return err
	}
	defer release()
	w.base, w.uncopied, err = survey(ctx, w.original, w.settings)
	if err != nil {
		return err
	}
	unreadable, err := copyTree(ctx, w.original, w.base, w.Copy, w.settings.MaxBytes)
	if err != nil {
		return err
	}
	w.uncopied = append(w.uncopied, unreadable...)
	if w.settings.Git {
		err = w.addRepository(ctx)
		if err != nil {
			return fmt.Errorf("WithGit: %w", err)
		}
	}
	return w.awaitTick(ctx)
}

func (w *Workspace) makeDirectories() error {
	private, err := filepath.EvalSymlinks(w.scratch.Path)
	if err != nil {
		return err
	}
	_, err = w.original.Check(private)
	if err == nil {
		return errors.New("the temporary directory is inside it; set TMPDIR to another, or deny that one")
	}
	w.Private = private
	w.Copy = filepath.Join(private, "work", filepath.Base(w.original.HostPath()))
	w.Home = filepath.Join(private, "home")
	w.Temp = filepath.Join(private, "tmp")
	for _, directory := range []string{w.Copy, w.Home, w.Temp, filepath.Join(private, clockName)} {
		err = os.MkdirAll(directory, privateMode)
		if err != nil {
			return err
		}
	}
	w.copyRoot, err = fsroot.NewRoot(w.Copy, fsroot.Globs{})
	return err
}

// Close removes the private directory, whatever was made in it. A second call does nothing.
func (w *Workspace) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.isClosed {
		return nil
	}
	w.isClosed = true
	return w.scratch.Remove()
}
