package workspace

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/workspace/gitrepo"
)

// How much of the denied files is read, to find their content in the history under other names.
const (
	maxDeniedEntries   = 20_000
	maxDeniedFileBytes = 16 << 20
)

// addRepository gives the copy a .git, which is built elsewhere so that no git runs on the copy.
func (w *Workspace) addRepository(ctx context.Context) error {
	building, err := os.MkdirTemp(w.Private, "git")
	if err != nil {
		return err
	}
	defer os.RemoveAll(building)
	repository, err := gitrepo.Build(ctx, w.original.HostPath(), building, w.describeCopy(), w.settings.MaxCommits)
	if err != nil {
		return err
	}
	w.gitHead = repository.Head
	w.ignored = w.ignored.With(".", repository.Excludes)
	return os.Rename(repository.Path, filepath.Join(w.Copy, ".git"))
}

func (w *Workspace) describeCopy() gitrepo.Copy {
	contents := map[digest]bool{}
	differs := map[string]bool{}
	w.base.walk(".", func(name string, below *node) {
		contents[below.Digest] = true
		if below.Target != below.copyTarget {
			differs[name] = true
		}
	})
	withheld := map[string]bool{} // for another reason than its name, as a hard link to a denied file is
	for _, name := range w.uncopied {
		differs[name] = true
		withheld[name] = outcome{root: w.original}.state(name).Kind == File
	}
	return gitrepo.Copy{
		Accepts: func(name string, isDir bool) bool {
			_, err := w.original.Judge(name, isDir)
			return err == nil && !withheld[name] && !slices.ContainsFunc(fsroot.Split(name), isReserved)
		},
		Has:        func(name string) bool { return w.base.find(name) != nil },
		HasContent: func(of digest) bool { return contents[of] },
		Differs: func(name string) bool {
			return differs[name] || slices.ContainsFunc(slices.Collect(parentsOf(name)), func(parent string) bool {
				return differs[parent] && w.base.find(parent) != nil // it could not be listed
			})
		},
		DeniedContents: w.deniedContents,
	}
}

// deniedContents yields what the denied files hold. Those nearest the top come first.
func (w *Workspace) deniedContents(yield func([]byte) bool) {
	o := original{Root: w.original}
	entries := entryQuota(maxDeniedEntries)
	pending := slices.DeleteFunc(slices.Clone(w.uncopied), func(name string) bool { return !w.original.Denies(name) })
	for ; len(pending) > 0; pending = pending[1:] {
		name := pending[0]
		if isReserved(path.Base(name)) {
			continue
		}
		content, err := o.readSmallFile(name)
		if err == nil && !yield(content) {
			return
		}
		if err != nil {
			pending = append(pending, o.namesIn(name, entries)...)
		}
	}
}

func (o original) readSmallFile(name string) ([]byte, error) {
	file, info, err := o.openFile(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > maxDeniedFileBytes {
		return nil, fs.ErrInvalid
	}
	return io.ReadAll(io.LimitReader(file, info.Size()))
}

// namesIn returns none for what is no directory, or cannot be listed within the quota.
func (o original) namesIn(directory string, within *quota) []string {
	opened, err := o.OpenDirectory(directory)
	if err != nil {
		return nil
	}
	defer opened.Close()
	entries, _ := fsroot.ListAll(opened, within.count)
	var names []string
	for _, entry := range entries {
		names = append(names, joinName(directory, entry.Name()))
	}
	return names
}
