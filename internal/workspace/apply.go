package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/fsroot/atomicfs"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// Apply makes all of the changes in the original, or none. It calls admit between files, and stops
// at its error. It checks no grant: sink.Files does so first.
func (s *Set) Apply(ctx context.Context, maxFileBytes int64, admit func() error) error {
	for _, change := range s.Changes {
		if change.New.Size > maxFileBytes {
			return refuse.TooLarge(refuse.Quote(change.Name), maxFileBytes)
		}
	}
	w := s.workspace
	w.mu.Lock()
	defer w.mu.Unlock()
	release, err := lockToWrite(ctx, w.original)
	if err != nil {
		return errorForModel(".", err)
	}
	defer release()

	due, err := w.stillDue(ctx, s.Changes)
	if err != nil {
		return err
	}
	if len(due) > 0 {
		err = newJournal(w.original, rand.Text(), due).carryOut(ctx, admit)
	}
	if err != nil {
		return err
	}
	for _, change := range s.Changes {
		w.base.record(change)
	}
	return nil
}

// stillDue returns the changes that the original does not have yet. It refuses all of them if
// one finds something else there than it was shown against.
func (w *Workspace) stillDue(ctx context.Context, changes []*Change) ([]*Change, error) {
	o := originalFor(w.original, changes)
	var due []*Change
	var conflicts []string
	for _, change := range changes {
		present, err := o.look(ctx, change, io.Discard)
		switch {
		case err != nil:
			return nil, errorForModel(change.Name, err)
		case change.isAt(change.New, present):
		case change.IsConflict, !change.isAt(change.Old, present):
			conflicts = append(conflicts, change.Name)
		default:
			due = append(due, change)
		}
	}
	if len(conflicts) > 0 {
		return nil, refuse.OriginalChanged(conflicts...)
	}
	for _, change := range due {
		err := o.checkFile(change)
		if err != nil {
			return nil, errorForModel(change.Name, err)
		}
	}
	again := newDraft(due, nil)
	w.omitEscapes(again, nil)
	if len(again.leftOut) > 0 {
		return nil, refuse.OriginalChanged(again.leftOut[0].Name)
	}
	return due, nil
}

// errorForModel keeps the host's paths out of an error.
func errorForModel(name string, err error) error {
	if err == nil || sinksafe.Code(err) != "" {
		return err
	}
	return fsroot.PathError("apply", name, err)
}

// carryOut takes the journal through its phases. If one fails, it does what a later process would
// do after a kill.
func (j *journal) carryOut(ctx context.Context, admit func() error) error {
	err := j.write(ctx)
	if err != nil {
		return errorForModel(".", err)
	}
	err = j.stage(ctx, admit)
	ctx = context.WithoutCancel(ctx) // what follows is quick, and must not stop halfway
	if err == nil {
		err = j.swap(ctx)
	}
	return errors.Join(err, errorForModel(".", j.conclude(ctx)))
}

// stage makes all that is new under hidden names. Only this phase needs room on the disk.
func (j *journal) stage(ctx context.Context, admit func() error) error {
	for _, step := range j.steps {
		err := j.stageStep(ctx, step, admit)
		if err != nil {
			return err
		}
	}
	for _, change := range j.modes {
		err := j.setPerm(change.Name, change.Old.Perm) // a trial, since the real one comes too late to fail
		if err != nil {
			return errorForModel(change.Name, err)
		}
	}
	err := admit()
	if err != nil {
		return err
	}
	return errorForModel(".", j.advance(phaseSwapping))
}

func (j *journal) stageStep(ctx context.Context, s step, admit func() error) error {
	for _, change := range s.changes {
		err := admit()
		if err != nil {
			return err
		}
		err = j.make(ctx, s.stagedName(change), change)
		if isAbsent(err) {
			return refuse.OriginalChanged(path.Dir(change.Name))
		}
		if err != nil {
			return errorForModel(change.Name, err)
		}
	}
	for _, change := range s.backward() { // a read-only directory must be filled first
		if change.New.Kind != File && change.New.Kind != Directory {
			continue
		}
		err := j.setPerm(s.stagedName(change), change.New.Perm)
		if err != nil {
			return errorForModel(change.Name, err)
		}
	}
	return nil
}

// make creates what a change makes, under another name.
func (j *journal) make(ctx context.Context, name string, change *Change) error {
	if change.New.Kind == Missing {
		return nil
	}
	parent, err := j.OpenDirectory(path.Dir(name))
	if err != nil {
		return err
	}
	defer parent.Close()
	switch change.New.Kind {
	case Directory:
		return parent.Mkdir(path.Base(name), privateMode)
	case Symlink:
		return parent.Symlink(change.New.Target, path.Base(name))
	}
	write := atomicfs.Write{Directory: parent, Name: path.Base(name), Content: change.newContent, Mode: change.New.Perm}
	return j.writeFile(ctx, write, change)
}

// writeFile gives a file the owner, ACL and attributes of the one that it replaces or was renamed from.
func (j *journal) writeFile(ctx context.Context, write atomicfs.Write, change *Change) error {
	predecessor := change.RenamedFrom
	if change.Old.Kind == File {
		predecessor = change.Name
	}
	if j.byName[predecessor] == nil {
		return write.Do(ctx)
	}
	old, _, err := j.openFile(predecessor)
	if err != nil {
		return err
	}
	defer old.Close()
	judged, err := j.Judge(predecessor, false)
	if err != nil {
		return err
	}
	write.Old = old
	return judged.ExplainNotReplaced(write.Do(ctx))
}

// setPerm sets the permissions of a file or a directory, and leaves its other bits as they are.
func (j *journal) setPerm(name string, perm fs.FileMode) error {
	parent, err := j.OpenDirectory(path.Dir(name))
	if err != nil {
		return err
	}
	defer parent.Close()
	info, err := parent.Lstat(path.Base(name))
	switch {
	case err != nil:
		return err
	case info.Mode().Type() == fs.ModeSymlink:
		return refuse.OriginalChanged(name)
	case info.Mode().Perm() == perm && !info.IsDir():
		return nil
	}
	return parent.Chmod(path.Base(name), info.Mode()&^fs.ModePerm|perm)
}

// swap puts what was staged in place, and keeps what was there under hidden names.
func (j *journal) swap(ctx context.Context) error {
	for _, step := range j.steps {
		isAsShown, err := j.holds(ctx, step, oldState) // again, as staging may have taken long
		if err == nil && isAsShown {
			err = j.inParent(step, step.swap)
		}
		if errors.Is(err, fs.ErrExist) || (err == nil && !isAsShown) {
			return refuse.OriginalChanged(step.top().Name)
		}
		if err != nil {
			return errorForModel(step.top().Name, err)
		}
	}
	return errorForModel(".", j.advance(phaseDone))
}

func oldState(change *Change) State { return change.Old }
func newState(change *Change) State { return change.New }

// holds reports whether the original has just what is on one side of a step, and no more.
func (j *journal) holds(ctx context.Context, s step, side func(*Change) State) (bool, error) {
	isListed := func(name string) bool { return j.byName[name] != nil }
	for _, change := range s.changes {
		present, err := j.look(ctx, change, io.Discard)
		if err != nil || !change.isAt(side(change), present) {
			return false, err
		}
		if present.Kind != Directory {
			continue
		}
		holdsNoMore, err := j.holdsOnly(change.Name, isListed)
		if err != nil || !holdsNoMore {
			return false, err
		}
	}
	return true, nil
}

func (j *journal) inParent(s step, do func(*fsroot.Root, *os.Root) error) error {
	parent, err := j.OpenDirectory(path.Dir(s.top().Name))
	if err != nil {
		return err
	}
	defer parent.Close()
	return do(j.Root, parent)
}
