package sink

import (
	"context"
	"io/fs"
	"sync"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// Files reads and changes regular files and folders, through [os.Root].
//
// Its I/O errors are *fs.PathError values that hold the model's name for the file
// and no path of the host, so they too are fit to show the model.
type Files struct {
	core       *core
	maxBytes   int64
	maxEntries int
	mode       fs.FileMode

	// A rename holds this alone, so that no other call adds to a directory between the
	// look at what it holds and its move.
	changing sync.RWMutex
}

// A FilesOption is an [Option] or a setting for [Files] alone.
type FilesOption interface{ applyFiles(*Files) }

type filesOption func(*Files)

func (o filesOption) applyFiles(f *Files) { o(f) }
func (o Option) applyFiles(f *Files)      { o.apply(f.core) }

// WithMaxFileBytes replaces the limit of 16 MiB on one read or write.
func WithMaxFileBytes(n int64) FilesOption {
	return filesOption(func(f *Files) { setLimit(&f.maxBytes, min(n, 1<<62)) })
}

// WithMaxFileEntries replaces the limit of 100,000 entries in one listing, walk
// or renamed folder.
func WithMaxFileEntries(n int) FilesOption {
	return filesOption(func(f *Files) { setLimit(&f.maxEntries, n) })
}

// WithFileMode replaces 0o600 as the permissions of new files, before the umask.
// Whoever may read a new file may also enter a new folder.
func WithFileMode(perm fs.FileMode) FilesOption {
	return filesOption(func(f *Files) { f.mode = perm.Perm() })
}

// NewFiles returns a sink for files.
func NewFiles(opts ...FilesOption) *Files {
	f := &Files{core: newCore(nil), maxBytes: 16 << 20, maxEntries: 100_000, mode: 0o600}
	for _, opt := range opts {
		opt.applyFiles(f)
	}
	return f
}

// AllowRead permits ReadFile, ReadRange, Stat, ReadDir, Walk and FS in d.
func (f *Files) AllowRead(d allowlist.Dir) capability.Permit {
	return capability.NewPermit(f.core, "files.read", d)
}

// AllowWrite permits WriteFile, MkdirAll and Remove in d. Rename needs both permits.
func (f *Files) AllowWrite(d allowlist.Dir) capability.Permit {
	return capability.NewPermit(f.core, "files.write", d)
}

func (f *Files) reading(g capability.Grant, p allowlist.Path) call {
	return call{f.core, g, f.AllowRead(p.Policy()), p.String()}
}

// read runs an effect that looks at p.
func read[R any](ctx context.Context, f *Files, g capability.Grant, op string, p allowlist.Path, effect func() (R, error)) (R, error) {
	return run(ctx, f.reading(g, p), func() (R, error) {
		result, err := effect()
		return result, pathError(op, p, err)
	})
}

// write runs an effect that changes p, and may do so beside others.
func (f *Files) write(ctx context.Context, g capability.Grant, op string, p allowlist.Path, effect func() error) error {
	return f.change(ctx, g, op, p, f.changing.RLocker(), effect)
}

func (f *Files) change(ctx context.Context, g capability.Grant, op string, p allowlist.Path, lock sync.Locker, effect func() error) error {
	return do(ctx, call{f.core, g, f.AllowWrite(p.Policy()), p.String()}, func() error {
		if err := p.Writable(); err != nil {
			return err
		}
		lock.Lock()
		defer lock.Unlock()
		return pathError(op, p, effect())
	})
}

func pathError(op string, p allowlist.Path, err error) error {
	if err == nil || sinksafe.Code(err) != "" {
		return err
	}
	return &fs.PathError{Op: op, Path: refuse.Clip(p.String(), 200), Err: withoutPath(err)}
}
