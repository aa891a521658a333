package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/sinksafe/sinksafe/internal/workspace/gitrepo"
)

const (
	reasonSubmodule = "it is a submodule"
	reasonEarlier   = "an earlier change to it is left out"
)

// A Patch is one of the agent's commits, less what may not come back. Its Set is only for showing.
type Patch struct {
	gitrepo.Commit
	*Set
}

// A series turns commits into patches, each on top of those before it.
type series struct {
	*Workspace
	sizes    map[string]int64
	contents map[string][]byte
	tracked  map[string]bool

	soFar     map[string]*Change // what the earlier patches do to the original
	isLeftOut map[string]bool
}

// Patches returns the commits that were made in the private repository.
func (w *Workspace) Patches(ctx context.Context, run gitrepo.Jailed) ([]Patch, error) {
	if !w.settings.Git {
		return nil, errors.New("the workspace was made without WithGit")
	}
	commits, err := gitrepo.NewCommits(run, w.gitHead)
	if err != nil {
		return nil, err
	}
	s := &series{Workspace: w, tracked: withParents(gitrepo.Tracked(ctx, w.original.HostPath())), soFar: map[string]*Change{}, isLeftOut: map[string]bool{}}
	err = s.fetch(run, commits)
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	var patches []Patch
	for _, commit := range commits {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		patches = append(patches, Patch{Commit: commit, Set: s.next(commit)})
	}
	return patches, nil
}

// fetch gets the blobs that the patches may need.
func (s *series) fetch(run gitrepo.Jailed, commits []gitrepo.Commit) error {
	changed := changeCountQuota(s.settings.MaxChangedNames)
	var ids []string
	for _, commit := range commits {
		for _, delta := range commit.Deltas {
			if _, isLeftOut := s.byName(delta); isLeftOut {
				continue
			}
			if err := changed.take(1); err != nil {
				return err
			}
			ids = append(ids, blobsOf(delta)...)
		}
	}
	var err error
	s.sizes, err = gitrepo.Sizes(run, ids)
	if err != nil {
		return err
	}
	bytes := changeQuota(s.settings.MaxChangeBytes)
	ids = slices.DeleteFunc(ids, s.isTooLarge)
	for _, id := range ids { // as often as it is used, since each use is written out
		err = bytes.take(s.sizes[id])
		if err != nil {
			return err
		}
	}
	slices.Sort(ids)
	s.contents, err = gitrepo.Contents(run, slices.Compact(ids))
	return err
}

func (s *series) isTooLarge(id string) bool { return s.sizes[id] > s.settings.MaxChangedFileBytes }

// statesByMode has every mode that comes back.
var statesByMode = map[string]State{
	"000000":               {},
	gitrepo.ModeFile:       {Kind: File, Perm: 0o644},
	gitrepo.ModeExecutable: {Kind: File, Perm: 0o755},
	gitrepo.ModeSymlink:    {Kind: Symlink},
}

func blobsOf(delta gitrepo.Delta) []string {
	var ids []string
	if statesByMode[delta.OldMode].Kind != Missing {
		ids = append(ids, delta.OldID)
	}
	if statesByMode[delta.NewMode].Kind != Missing {
		ids = append(ids, delta.NewID)
	}
	return ids
}

// byName returns the omission under which a delta is left out for its name or its mode, if it is.
// What a .gitignore lists was added on purpose, so only a build's well-known output is ignored.
func (s *series) byName(delta gitrepo.Delta) (Omission, bool) {
	_, isOldKnown := statesByMode[delta.OldMode]
	_, isNewKnown := statesByMode[delta.NewMode]
	reason := whyNotWritable(s.original, delta.Name, false)
	ignored := buildOutput.Outermost(delta.Name, false)
	switch {
	case ignored != "" && !s.tracked[ignored] && !s.isKept(delta.Name, false):
		return omission(ignored, true, reasonIgnored), true
	case delta.Name != path.Clean(delta.Name) || delta.Name == ".":
		reason = reasonBadName
	case reason == "" && (!isOldKnown || !isNewKnown):
		reason = reasonSubmodule
	}
	return Omission{Name: delta.Name, Reason: reason}, reason != ""
}

// next returns the changes of the next commit.
func (s *series) next(commit gitrepo.Commit) *Set {
	var changes []*Change
	var leftOut []Omission
	for _, delta := range commit.Deltas {
		left, isLeftOut := s.byName(delta)
		switch {
		case isLeftOut:
			leftOut = append(leftOut, left)
		case s.isLeftOut[delta.Name]:
			leftOut = append(leftOut, Omission{delta.Name, reasonEarlier})
		case slices.ContainsFunc(blobsOf(delta), s.isTooLarge):
			leftOut = append(leftOut, Omission{delta.Name, reasonTooLarge})
		default:
			change := &Change{Name: delta.Name, oldID: delta.OldID, newID: delta.NewID}
			change.Old, change.oldContent = s.stateOf(delta.OldMode, delta.OldID)
			change.New, change.newContent = s.stateOf(delta.NewMode, delta.NewID)
			changes = append(changes, change)
		}
	}
	found := newDraft(changes, leftOut)
	omitRepositories(found)
	for before := -1; before != len(found.changes); {
		before = len(found.changes)
		s.omitEscapes(found, s.soFar)
	}
	set := found.finish()
	maps.Copy(s.soFar, found.changes)
	for _, left := range set.LeftOut {
		s.isLeftOut[left.Name] = true
	}
	return set
}

func (s *series) stateOf(mode, id string) (State, []byte) {
	state := statesByMode[mode]
	content := s.contents[id]
	switch state.Kind {
	case File:
		state.Size = int64(len(content))
		state.Digest = sha256.Sum256(content)
		return state, content
	case Symlink:
		state.Target = string(content)
	}
	return state, nil
}
