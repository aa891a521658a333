package gitrepo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/sinksafe/sinksafe/internal/ctxerr"
)

// carriedSettings are all of the user's config that goes in. They say who commits, and how files
// are compared; none names a program, a host or a secret.
var carriedSettings = []string{"user.name", "user.email", "core.autocrlf", "core.eol", "core.filemode", "core.quotepath", "status.showuntrackedfiles"}

// defaultSettings let a commit be made where the user has no name, and start nothing in the background.
var defaultSettings = map[string]string{"user.name": "Agent", "user.email": "agent@workspace.invalid", "gc.auto": "0", "maintenance.auto": "false"}

// A Copy describes the working tree that the new repository is for. Names are relative to it.
type Copy struct {
	Accepts    func(name string, isDir bool) bool
	Has        func(name string) bool
	HasContent func(digest [sha256.Size]byte) bool

	// Differs reports whether the copy does not have a name as the original does, as with a symlink
	// that leads outside. Status would show that as a change.
	Differs func(name string) bool

	// DeniedContents yields the content of the denied files that the original has now.
	DeniedContents iter.Seq[[]byte]
}

// A Repository is a new one.
type Repository struct {
	Path     string // of the directory to move into the copy as .git
	Head     string // "" before the first commit
	Excludes string // the patterns in its info/exclude
}

// Build makes a repository under the empty directory scratch, from the one that original is in. It
// gets the local branches, the tags and the index. Its objects are packed afresh from those, so it
// has nothing that they do not reach.
func Build(ctx context.Context, original, scratch string, tree Copy, maxCommits int) (Repository, error) {
	from, err := openSource(ctx, original, maxCommits)
	if err != nil {
		return Repository{}, err
	}
	objects, err := openStore(ctx, from, filepath.Join(scratch, "rewritten"))
	if err != nil {
		return Repository{}, err
	}
	defer objects.close()
	f := &filter{
		Copy: tree, source: from, store: objects,
		verdicts: map[judged]bool{}, walked: map[located]bool{}, underAllowed: map[string]bool{}, secrets: map[string]bool{},
	}
	rewritten, err := rewriteHistory(ctx, f)
	if err != nil {
		return Repository{}, ctxerr.Wrap(ctx, err)
	}

	b := &builder{
		filter:     f,
		history:    rewritten,
		private:    git{directory: scratch, variables: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}},
		Repository: Repository{Path: filepath.Join(scratch, ".git"), Head: rewritten.commits[from.head], Excludes: from.excludes()},
	}
	for _, step := range []func(context.Context) error{b.initialize, b.configure, b.setRefs, b.setHead, b.setIndex, b.pack} {
		err = step(ctx)
		if err != nil {
			return Repository{}, err
		}
	}
	return b.Repository, nil
}

// A builder fills the new repository, whose working tree is for now an empty directory.
type builder struct {
	*filter
	history
	Repository
	private git
	wanted  []string // the objects to pack, with all that they reach
}

func (b *builder) alternates() string { return filepath.Join(b.Path, "objects", "info", "alternates") }

// initialize lets the repository borrow objects, until pack has taken those that it needs.
func (b *builder) initialize(ctx context.Context) error {
	_, err := b.private.run(ctx, "", "init", "--quiet", "--template=", "--object-format="+b.source.format)
	if err != nil {
		return err
	}
	err = os.MkdirAll(b.store.written, privateMode)
	if err != nil {
		return err
	}
	files := map[string]string{
		b.alternates():                           asLines([]string{b.store.written, b.source.objects}),
		filepath.Join(b.Path, "info", "exclude"): b.Excludes,
	}
	if len(b.shallow) > 0 {
		files[filepath.Join(b.Path, "shallow")] = asLines(b.shallow)
	}
	for hostPath, content := range files {
		err = os.MkdirAll(filepath.Dir(hostPath), privateMode)
		if err != nil {
			return err
		}
		err = os.WriteFile(hostPath, []byte(content), 0o600)
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) configure(ctx context.Context) error {
	settings := maps.Clone(defaultSettings)
	for _, key := range carriedSettings {
		settings[key] = cmp.Or(b.source.config[key], settings[key])
	}
	for key, value := range settings {
		if value == "" {
			continue
		}
		_, err := b.private.run(ctx, "", "config", "--", key, value)
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) setRefs(ctx context.Context) error {
	var commands []string
	for _, r := range b.source.refs {
		id, err := b.target(b.store, r)
		if err != nil {
			return err
		}
		if id != "" {
			commands = append(commands, "create "+r.name+" "+id)
			b.wanted = append(b.wanted, id)
		}
	}
	_, err := b.private.run(ctx, asLines(commands), "update-ref", "--stdin")
	return err
}

func (b *builder) setHead(ctx context.Context) error {
	var err error
	switch {
	case b.source.branch != "":
		_, err = b.private.run(ctx, "", "symbolic-ref", "HEAD", b.source.branch)
	case b.Head != "":
		b.wanted = append(b.wanted, b.Head)
		_, err = b.private.run(ctx, "", "update-ref", "--no-deref", "HEAD", b.Head)
	}
	return err
}

// setIndex carries over what is staged. It has git pass over the files that the copy has in
// another form, and those that git passes over in the original.
func (b *builder) setIndex(ctx context.Context) error {
	var entries, skipped strings.Builder
	for _, entry := range b.source.index {
		if !b.keeps(entry.name, entry.mode, entry.id) {
			continue
		}
		fmt.Fprintf(&entries, "%s %s %s\t%s\x00", entry.mode, entry.id, entry.stage, entry.name)
		if entry.mode != modeSubmodule {
			b.wanted = append(b.wanted, entry.id)
		}
		const ordinary, merged = "H", "0"
		if entry.stage == merged && (entry.flag != ordinary || b.Differs(entry.name)) {
			skipped.WriteString(entry.name + "\x00")
		}
	}
	_, err := b.private.run(ctx, entries.String(), "update-index", "--add", "-z", "--index-info")
	if err != nil || skipped.Len() == 0 {
		return err
	}
	_, err = b.private.run(ctx, skipped.String(), "update-index", "--skip-worktree", "-z", "--stdin")
	return err
}

func (b *builder) pack(ctx context.Context) error {
	_, err := b.private.run(ctx, asLines(b.wanted), "pack-objects", "--revs", "--quiet", "--non-empty", "--delta-base-offset", filepath.Join(b.Path, "objects", "pack", "pack"))
	if err != nil {
		return err
	}
	return os.Remove(b.alternates())
}
