package gitrepo

import (
	"context"
	"path"
	"slices"
	"strings"
)

// A history is the source's commits, as the new repository has them. One that lost nothing, and
// whose parents lost nothing, keeps its id.
type history struct {
	commits map[string]string // by the id in the source; "" if there is nothing to stand for it
	shallow []string          // those whose parents the source lacks
}

// A rewriter makes a history.
type rewriter struct {
	*filter
	history
	trees  map[located]string // what each has become; "" if nothing is left of it
	treeOf map[string]string  // of each new commit
}

func rewriteHistory(ctx context.Context, f *filter) (history, error) {
	tops := make([]string, len(f.source.commits))
	for i, commit := range f.source.commits {
		top, err := f.topTree(commit[0])
		if err != nil {
			return history{}, err
		}
		tops[i] = top
		err = f.walk(located{top, "."}, true)
		if err != nil {
			return history{}, err
		}
	}
	err := f.findSecrets(ctx)
	if err != nil {
		return history{}, err
	}
	r := &rewriter{filter: f, history: history{commits: map[string]string{}}, trees: map[located]string{}, treeOf: map[string]string{}}
	for i, commit := range f.source.commits {
		r.commits[commit[0]], err = r.commit(commit[0], commit[1:], tops[i])
		if err != nil {
			return history{}, err
		}
	}
	return r.history, nil
}

// topTree returns the tree that the original's directory had in a commit, or "".
func (f *filter) topTree(commit string) (string, error) {
	content, err := f.store.read(commit)
	if err != nil {
		return "", err
	}
	id := parseRecord(content).value("tree")
	for part := range strings.FieldsFuncSeq(f.source.prefix, func(r rune) bool { return r == '/' }) {
		entries, err := f.store.readTree(id)
		at := slices.IndexFunc(entries, func(e treeEntry) bool { return e.name == part && e.isTree() })
		if at < 0 {
			return "", err
		}
		id = entries[at].id
	}
	return id, nil
}

// tree returns a tree without what the filter keeps out.
func (r *rewriter) tree(tree located) (string, error) {
	id, isKnown := r.trees[tree]
	if isKnown || tree.id == "" {
		return id, nil
	}
	if len(r.underDenied) == 0 {
		return tree.id, nil
	}
	entries, err := r.store.readTree(tree.id)
	if err != nil {
		return "", err
	}
	var kept []treeEntry
	for _, entry := range entries {
		name := path.Join(tree.name, entry.name)
		if !r.keeps(name, entry.mode, entry.id) {
			continue
		}
		if entry.isTree() {
			entry.id, err = r.tree(located{entry.id, name})
		}
		if err != nil {
			return "", err
		}
		if entry.id != "" {
			kept = append(kept, entry)
		}
	}
	switch {
	case slices.Equal(kept, entries):
		id = tree.id
	case len(kept) > 0:
		id, err = r.store.writeTree(kept)
	}
	r.trees[tree] = id
	return id, err
}

// commit returns what stands for a commit. In a subdirectory's history, one that changed nothing
// there is passed over, since its message is about what lies outside.
func (r *rewriter) commit(id string, oldParents []string, top string) (string, error) {
	tree, err := r.tree(located{top, "."})
	if err != nil {
		return "", err
	}
	parents := r.newParents(oldParents)
	if r.source.prefix != "" {
		same := slices.IndexFunc(parents, func(parent string) bool { return r.treeOf[parent] == tree })
		if same >= 0 {
			return parents[same], nil
		}
		if tree == "" && len(parents) == 0 {
			return "", nil
		}
	}
	id, err = r.writeCommit(id, tree, parents, len(oldParents) == 0)
	r.treeOf[id] = tree
	return id, err
}

func (r *rewriter) newParents(old []string) []string {
	var parents []string
	for _, parent := range old {
		parent = r.commits[parent]
		if parent != "" && !slices.Contains(parents, parent) {
			parents = append(parents, parent)
		}
	}
	return parents
}

// writeCommit returns the commit itself if it already has the tree and the parents.
func (r *rewriter) writeCommit(id, tree string, parents []string, isFirst bool) (string, error) {
	content, err := r.store.read(id)
	if err != nil {
		return "", err
	}
	old := parseRecord(content)
	switch {
	case old.value("tree") != tree:
	case slices.Equal(old.values("parent"), parents):
		return id, nil
	case isFirst:
		r.shallow = append(r.shallow, id)
		return id, nil
	}
	if tree == "" {
		tree, err = r.store.writeTree(nil)
		if err != nil {
			return "", err
		}
	}
	start := []string{"tree " + tree}
	for _, parent := range parents {
		start = append(start, "parent "+parent)
	}
	return r.store.write("commit", old.rewritten(asLines(start), "author", "committer", "encoding"))
}

// target returns what a ref leads to in the new repository, or "".
func (h history) target(objects *store, r ref) (string, error) {
	commit := h.commits[r.commit]
	switch {
	case r.tag == "" || commit == "":
		return commit, nil
	case commit == r.commit:
		return r.tag, nil
	}
	content, err := objects.read(r.tag)
	if err != nil {
		return "", err
	}
	return objects.write("tag", parseRecord(content).rewritten("object "+commit+"\n", "type", "tag", "tagger"))
}
