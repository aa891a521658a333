package fsroot

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// batchSize is how many entries are read between two checks of a limit.
const batchSize = 256

// A Lister reads the directories that a check has accepted.
//
// It opens a directory without following symlinks, and sorts the entries by name. Each entry
// holds its FileInfo already, so nothing is looked up by a path of the host afterwards.
type Lister struct {
	// Count is told how many entries each read gave, and ends the listing by an error.
	Count func(entries int) error

	// Admit, if it is not nil, is called before each entry is visited, and ends the walk by an error.
	Admit func() error

	// AsProgram lists what another program would find under a directory's name, so that it can
	// be told what to leave out. The directory is then opened by that name, which takes fewer
	// permissions, and its entries stay in the system's order.
	AsProgram bool

	// errUnreadable is what a walk returns at a subdirectory that it cannot read. If it is nil,
	// the walk goes on without that directory.
	errUnreadable error
}

// CountUpTo returns a [Lister.Count] that refuses more than limit entries in all.
func CountUpTo(limit int) func(entries int) error {
	total := 0
	return func(entries int) error {
		total += entries
		if total > limit {
			return refuse.New(sinksafe.CodeTooLarge, "there are more than %d entries; choose a smaller folder", limit)
		}
		return nil
	}
}

// An Entry is something in a directory. It has not been checked, and may be denied.
type Entry struct {
	fs.DirEntry
	*place
}

// A place is what the entries of one directory share.
type place struct {
	Parent Path
	Depth  int // 1 directly below the top

	prefix   string // of each full name
	inParent *resolver
}

// FullName returns the walk's prefix, and the way from its top to the entry.
func (e Entry) FullName() string { return joinAsPrinted(e.prefix, e.Name()) }

// Check is like [Path.Child] of the parent, but takes the entry's FileInfo for what is there.
// Several entries may be checked at once.
func (e Entry) Check() (child Path, lookups int, err error) {
	r, err := e.inParent.forName(e.Parent.nameBelow(e.Name()))
	if err != nil {
		return Path{}, 0, err
	}
	r.listed = e.DirEntry
	child, err = r.resolve([]string{e.Name()}, false)
	return child, r.lookups, err
}

// A Visitor checks an entry, and returns its Path to have the walk enter it, or the zero Path.
// The error [fs.SkipDir] skips the rest of the entry's parent, and any other ends the walk.
type Visitor func(Entry) (enter Path, err error)

// Walk visits what is below the directory top, depth first. Each full name starts with prefix.
func (l Lister) Walk(top Path, prefix string, visit Visitor) error {
	entries, err := l.Entries(top, prefix, 1)
	if err != nil {
		return err
	}
	return l.visitEach(entries, visit)
}

// Entries is one step of a walk: it returns what is in a directory, at a depth below the top.
func (l Lister) Entries(directory Path, prefix string, depth int) ([]Entry, error) {
	found, err := l.list(directory)
	if err != nil {
		return nil, err
	}
	shared := &place{Parent: directory, Depth: depth, prefix: prefix, inParent: directory.resolverAtTarget()}
	entries := make([]Entry, len(found))
	for i := range found {
		entries[i] = Entry{DirEntry: found[i], place: shared}
	}
	return entries, nil
}

func (l Lister) visitEach(entries []Entry, visit Visitor) error {
	for _, entry := range entries {
		if l.Admit != nil {
			err := l.Admit()
			if err != nil {
				return err
			}
		}
		directory, err := visit(entry)
		if errors.Is(err, fs.SkipDir) {
			return nil
		}
		if err != nil {
			return err
		}
		if directory == (Path{}) {
			continue
		}
		below, err := l.Entries(directory, entry.FullName(), entry.Depth+1)
		if isUnreadable(err) {
			err = l.errUnreadable
		}
		if err != nil {
			return err
		}
		err = l.visitEach(below, visit)
		if err != nil {
			return err
		}
	}
	return nil
}

// joinAsPrinted joins names as programs do. It does not clean the result, since symlink/../a
// need not be a.
func joinAsPrinted(directory, name string) string {
	if directory == "" || strings.HasSuffix(directory, "/") {
		return directory + name
	}
	return directory + "/" + name
}

// isUnreadable reports whether an error says that a directory is gone, or closed to this process.
func isUnreadable(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

// ListAccepted returns those entries of a directory that its root accepts.
func (l Lister) ListAccepted(directory Path) ([]fs.DirEntry, error) {
	var accepted []fs.DirEntry
	err := l.Walk(directory, "", func(entry Entry) (Path, error) {
		_, _, refusal := entry.Check()
		if refusal == nil {
			accepted = append(accepted, entry.DirEntry)
		}
		return Path{}, nil
	})
	if err != nil {
		return nil, err
	}
	return accepted, nil
}

// list returns all the entries of a directory, including those that are denied.
func (l Lister) list(directory Path) ([]fs.DirEntry, error) {
	if l.AsProgram {
		return l.listAsProgram(directory)
	}
	file, err := directory.openToList()
	if err != nil {
		return nil, directory.ErrorForModel("list", err)
	}
	defer file.Close()
	entries, err := l.readEntries(file, readWithInfo)
	if err != nil {
		return nil, directory.ErrorForModel("list", err)
	}
	slices.SortFunc(entries, byName)
	return entries, nil
}

// listAsProgram takes a directory that it cannot read as empty, since the program cannot either.
func (l Lister) listAsProgram(directory Path) ([]fs.DirEntry, error) {
	file, err := directory.openAsProgram()
	if isUnreadable(err) {
		return nil, nil
	}
	if err != nil {
		return nil, directory.refuse(sinksafe.CodePathChanged, "could not be listed; try again")
	}
	defer file.Close()
	return l.readEntries(file, readUntilError)
}

// readEntries calls readBatch until it returns [io.EOF].
func (l Lister) readEntries(directory *os.File, readBatch func(*os.File) ([]fs.DirEntry, error)) ([]fs.DirEntry, error) {
	var entries []fs.DirEntry
	for {
		batch, readErr := readBatch(directory)
		err := l.Count(len(batch))
		if err != nil {
			return nil, err
		}
		entries = append(entries, batch...)
		if errors.Is(readErr, io.EOF) {
			return entries, nil
		}
		if readErr != nil {
			return nil, readErr
		}
	}
}

// readWithInfo reads a batch of entries, each with its FileInfo.
func readWithInfo(directory *os.File) ([]fs.DirEntry, error) {
	infos, err := directory.Readdir(batchSize)
	entries := make([]fs.DirEntry, len(infos))
	for i, info := range infos {
		entries[i] = fs.FileInfoToDirEntry(info)
	}
	return entries, err
}

// readUntilError reads a batch of names. An error ends the directory, as it would for the program.
func readUntilError(directory *os.File) ([]fs.DirEntry, error) {
	entries, _ := directory.ReadDir(batchSize)
	if len(entries) == 0 {
		return nil, io.EOF
	}
	return entries, nil
}

func byName(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }

// openToList opens the directory at p's target, and follows no symlink.
func (p Path) openToList() (*os.File, error) {
	file := openDirectoryWithoutSymlinks(p.root.onHost(p.target) + "/.") // the suffix requires permission to search it, as lstat will
	if file != nil {
		return file, nil
	}
	return p.openToListByParts() // which also finds out what is wrong
}

func (p Path) openToListByParts() (*os.File, error) {
	info, err := p.Stat()
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, p.wrongType("is not a folder")
	}
	directory, err := p.root.openDirectory(p.target, openSubdirectory)
	if err != nil {
		return nil, err
	}
	defer directory.Close()
	return directory.Open(".")
}

// openAsProgram opens the directory p by name. The final slash keeps it from opening a FIFO.
func (p Path) openAsProgram() (*os.File, error) {
	return os.OpenFile(p.HostPath()+separator, readFlags, 0)
}

// IsListable reports whether a program could open the directory p.
func (p Path) IsListable() bool {
	directory, err := p.openAsProgram()
	if err != nil {
		return false
	}
	return directory.Close() == nil
}
