package allowlist

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxListed bounds the work on the globs and folders of one line. The unit is one entry
// that is read or matched, or one name that is looked up.
const maxListed = 500_000

// An entry of a folder has either a proof, or the reason why there is none.
type entry struct {
	fs.DirEntry
	path    Path
	refusal error
	steps   int // how many names its check looked up
}

// hidden reports whether even the name must not show. That of a FIFO, say, may.
func (e entry) hidden() bool {
	return e.refusal != nil && sinksafe.Code(e.refusal) != sinksafe.CodeFileType
}

// A lister reads folders for one line.
type lister struct {
	ctx   context.Context
	spent int
	known map[globState]globMatches
}

func newLister(ctx context.Context) *lister {
	return &lister{ctx: ctx, known: map[globState]globMatches{}}
}

// spend counts work, and returns an error once there has been too much or ctx has ended.
func (l *lister) spend(units int) error {
	l.spent += units
	if l.spent > maxListed {
		return refuse.New(sinksafe.CodeTooLarge, "the command covers more than %d files; choose a smaller folder or a narrower glob", maxListed)
	}
	return l.ctx.Err()
}

// list returns the entries in the system's order, as programs meet them. A folder
// that cannot be read is empty, since the program could not read it either.
func (l *lister) list(folder Path) ([]fs.DirEntry, error) {
	file, err := folder.open()
	if os.IsPermission(err) || os.IsNotExist(err) {
		return nil, nil
	}
	if err != nil {
		return nil, refuse.New(sinksafe.CodePathChanged, "%s could not be listed; try again", refuse.Quote(folder.name))
	}
	defer file.Close()
	var entries []fs.DirEntry
	for {
		batch, _ := file.ReadDir(1024)
		err = l.spend(len(batch))
		if err != nil {
			return nil, err
		}
		if len(batch) == 0 {
			return entries, nil
		}
		entries = append(entries, batch...)
	}
}

// judge checks an entry of a folder. One that is a symlink costs the names on its way.
func (l *lister) judge(folder Path, found fs.DirEntry) (entry, error) {
	e := entry{DirEntry: found}
	e.path, e.steps, e.refusal = folder.child(found.Name())
	return e, l.spend(max(e.steps-1, 0))
}

// open opens a folder. The final slash keeps it from opening a FIFO.
func (p Path) open() (*os.File, error) {
	return os.Open(filepath.Join(p.by.root, p.target) + string(filepath.Separator))
}

func (p Path) opens() bool {
	folder, err := p.open()
	return err == nil && folder.Close() == nil
}

// descend visits what is below a folder, depth first. It gives each entry's name as
// a program would print it, and enters those for which visit returns true.
func (l *lister) descend(folder Path, name string, depth int, visit func(name string, e entry, depth int) bool) error {
	entries, err := l.list(folder)
	if err != nil {
		return err
	}
	for _, found := range entries {
		e, err := l.judge(folder, found)
		if err != nil {
			return err
		}
		below := joinAsPrinted(name, e.Name())
		enter := visit(below, e, depth)
		if !enter || e.refusal != nil || !e.path.folder {
			continue
		}
		err = l.descend(e.path, below, depth+1, visit)
		if err != nil {
			return err
		}
	}
	return nil
}

// joinAsPrinted joins names as programs do, without cleaning the result.
func joinAsPrinted(folder, name string) string {
	if folder == "" || strings.HasSuffix(folder, "/") {
		return folder + name
	}
	return folder + "/" + name
}

// child checks one name in a folder, without walking from the root again. It also returns
// how many names it looked up.
func (p Path) child(part string) (child Path, steps int, err error) {
	name := p.name + "/" + part
	err = checkSyntax("./" + name)
	if err != nil {
		return Path{}, 0, err
	}
	at := split(p.target)
	w := walk{rules: p.by, name: name, at: at, folded: fold(at)}
	child, err = w.through([]string{part}, false)
	return child, w.steps, err
}

// exists reports whether anything, even a link, has a name relative to the root.
func (d Dir) exists(name string) bool {
	_, err := os.Lstat(filepath.Join(d.r.root, name))
	return err == nil
}
