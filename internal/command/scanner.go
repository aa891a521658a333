package command

import (
	"context"
	"io/fs"
	"sync/atomic"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxWork bounds what one scanner does. The unit is one entry that is read or matched, or one
// name that is looked up.
const maxWork = 500_000

// entriesPerChunk is how many entries one processor checks at a time. Fewer are not worth waking another.
const entriesPerChunk = 64

// A scanner reads directories for the check of one line or the plan of one pipe, and bounds the
// work that a model can cause by them. Several goroutines may read and check at once, but only
// one may expand globs.
type scanner struct {
	ctx   context.Context
	root  *fsroot.Root
	spent atomic.Int64
	globs map[globKey]cachedMatches
}

func newScanner(ctx context.Context, root *fsroot.Root) *scanner {
	return &scanner{ctx: ctx, root: root, globs: map[globKey]cachedMatches{}}
}

// spend counts work, and returns an error once there has been too much or the context has ended.
func (s *scanner) spend(units int) error {
	spent := s.spent.Add(int64(units))
	if spent > maxWork {
		return refuse.New(sinksafe.CodeTooLarge, "the command covers more than %d files; choose a smaller folder or a narrower glob", maxWork)
	}
	return s.ctx.Err()
}

func (s *scanner) lister() fsroot.Lister {
	return fsroot.Lister{AsProgram: true, Count: s.spend}
}

// A checkedEntry is an entry of a directory, with its Path or the reason why it has none.
type checkedEntry struct {
	fsroot.Entry
	path    fsroot.Path
	refusal error
	lookups int // how many names its check looked up

	entered *walkedDirectory // nil unless a walk has entered it
}

// isHidden reports whether even the entry's name must not show. That of a FIFO, say, may.
func (e checkedEntry) isHidden() bool {
	return e.refusal != nil && sinksafe.Code(e.refusal) != sinksafe.CodeFileType
}

func isSymlink(entry fsroot.Entry) bool { return entry.Type() == fs.ModeSymlink }

// check checks an entry. Reading it has paid for one lookup, and a symlink can take more.
func (s *scanner) check(entry fsroot.Entry) (checkedEntry, error) {
	path, lookups, refusal := entry.Check()
	err := s.spend(max(lookups-1, 0))
	return checkedEntry{Entry: entry, path: path, refusal: refusal, lookups: lookups}, err
}

// checkAll checks the entries, and keeps their order.
func (s *scanner) checkAll(entries []fsroot.Entry) ([]checkedEntry, error) {
	checked := make([]checkedEntry, len(entries))
	err := inParallel(len(entries), entriesPerChunk, func(start, end int) error {
		for i := start; i < end; i++ {
			entry, err := s.check(entries[i])
			if err != nil {
				return err
			}
			checked[i] = entry
		}
		return nil
	})
	return checked, err
}
