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

// maxListed is how many entries the globs and folders of one command may cover.
const maxListed = 500_000

// An entry of a folder has either a proof, or the reason why there is none.
type entry struct {
	fs.DirEntry
	path    Path
	refusal error
}

// hidden reports whether even the name must not show. That of a FIFO, say, may.
func (e entry) hidden() bool {
	return e.refusal != nil && sinksafe.Code(e.refusal) != sinksafe.CodeFileType
}

// A lister reads folders for one command.
type lister struct {
	ctx  context.Context
	seen int
}

// list returns the entries in the system's order, as programs meet them. A folder
// that cannot be read is empty, since the program could not read it either.
func (l *lister) list(folder Path) (entries []entry, err error) {
	file, err := folder.open()
	if os.IsPermission(err) || os.IsNotExist(err) {
		return nil, nil
	} else if err != nil {
		return nil, refuse.New(sinksafe.CodePathChanged, "%s could not be listed; try again", refuse.Quote(folder.name))
	}
	defer file.Close()
	for {
		batch, _ := file.ReadDir(1024)
		if l.seen += len(batch); l.seen > maxListed {
			return nil, refuse.New(sinksafe.CodeTooLarge, "the command covers more than %d files; choose a smaller folder", maxListed)
		}
		if len(batch) == 0 || l.ctx.Err() != nil {
			return entries, l.ctx.Err()
		}
		for _, found := range batch {
			p, err := folder.child(found.Name())
			entries = append(entries, entry{found, p, err})
		}
	}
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
	if name != "" && !strings.HasSuffix(name, "/") {
		name += "/"
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		if e := entries[i]; visit(name+e.Name(), e, depth) && e.refusal == nil && e.path.folder {
			err = l.descend(e.path, name+e.Name(), depth+1, visit)
		}
	}
	return err
}

// child checks one name in a folder, without walking from the root again.
func (p Path) child(part string) (Path, error) {
	name := p.name + "/" + part
	if err := checkSyntax("./" + name); err != nil {
		return Path{}, err
	}
	at := split(p.target)
	w := walk{rules: p.by, name: name, at: at, folded: fold(at)}
	return w.through([]string{part}, false)
}

// exists reports whether anything, even a link, has a name relative to the root.
func (d Dir) exists(name string) bool {
	_, err := os.Lstat(filepath.Join(d.r.root, name))
	return err == nil
}
