package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/fsroot/atomicfs"
)

// The journal is a file at the top of the original, and its name is the phase that the Apply is
// in. Every Dir denies these names, and those of the steps.
const (
	hiddenPrefix  = ".sinksafe-apply-"
	phaseStaging  = hiddenPrefix + "staging"  // nothing that can be seen has changed
	phaseSwapping = hiddenPrefix + "swapping" // some steps are done; to conclude is to undo them
	phaseDone     = hiddenPrefix + "done"     // all steps are done; to conclude is to clean up

	journalMode     = 0o600
	maxJournalBytes = 512 << 20
)

var (
	phases    = []string{phaseStaging, phaseSwapping, phaseDone}
	journalID = regexp.MustCompile(`^[A-Z0-9]{1,64}$`)
)

// A journal is one Apply, with all that another process needs to make the original whole if this
// one is killed. It holds no content.
type journal struct {
	original
	record journalRecord
	phase  string

	byName map[string]*Change
	steps  []step
	modes  []*Change // to the permissions of directories that stay, from the inside out
}

// A journalRecord is a stored format.
type journalRecord struct {
	ID      string
	Changes []*Change
}

// newJournal groups sorted changes into steps.
func newJournal(root *fsroot.Root, id string, changes []*Change) *journal {
	j := &journal{original: originalFor(root, changes), record: journalRecord{id, changes}, phase: phaseStaging, byName: map[string]*Change{}}
	for i, change := range changes {
		j.byName[change.Name] = change
		last := len(j.steps) - 1
		switch {
		case change.keepsDirectory():
			j.modes = append(j.modes, change)
		case last >= 0 && strings.HasPrefix(change.Name, j.steps[last].top().Name+"/"):
			j.steps[last].changes = append(j.steps[last].changes, change)
		default:
			hidden := fmt.Sprintf("%s%s-%d", hiddenPrefix, id, i)
			j.steps = append(j.steps, step{changes: []*Change{change}, staged: hidden + "-new", retired: hidden + "-old"})
		}
	}
	slices.Reverse(j.modes)
	// Removals go first, since a new name may be an old one in another letter case.
	slices.SortStableFunc(j.steps, func(a, b step) int { return int(a.top().New.Kind) - int(b.top().New.Kind) })
	return j
}

func (j *journal) write(ctx context.Context) error {
	content, err := json.Marshal(j.record)
	if err != nil {
		return err
	}
	top, err := j.OpenDirectory(".")
	if err != nil {
		return err
	}
	defer top.Close()
	return atomicfs.Write{Directory: top, Name: j.phase, Content: content, Mode: journalMode}.Do(ctx)
}

// advance starts the next phase, once the renames of this one have reached the disk.
func (j *journal) advance(phase string) error {
	isSynced := map[string]bool{}
	for _, step := range j.steps {
		directory := path.Dir(step.top().Name)
		if !isSynced[directory] {
			j.sync(directory)
			isSynced[directory] = true
		}
	}
	top, err := j.OpenDirectory(".")
	if err != nil {
		return err
	}
	defer top.Close()
	err = top.Rename(j.phase, phase)
	if err != nil {
		return err
	}
	j.phase = phase
	j.sync(".")
	return nil
}

// sync reports no error, since some file systems cannot sync a directory.
func (j *journal) sync(name string) {
	directory, err := j.OpenDirectory(name)
	if err != nil {
		return
	}
	defer directory.Close()
	file, err := directory.Open(".")
	if err != nil {
		return
	}
	_ = file.Sync()
	_ = file.Close()
}

// conclude leaves the original with all of the changes or none, and removes the journal. If it is
// cut short, it can be run again.
func (j *journal) conclude(ctx context.Context) error {
	if j.phase == phaseSwapping {
		err := j.undo(ctx)
		if err != nil {
			return err
		}
	}
	for _, step := range j.steps {
		err := j.inParent(step, step.clean)
		if err != nil && !isAbsent(err) {
			return err
		}
	}
	if j.phase == phaseDone {
		err := j.setDirectoryModes(ctx)
		if err != nil {
			return err
		}
	}
	top, err := j.OpenDirectory(".")
	if err != nil {
		return err
	}
	defer top.Close()
	return top.Remove(j.phase)
}

// undo takes back the steps that were done. It leaves what someone has changed since.
func (j *journal) undo(ctx context.Context) error {
	for _, step := range slices.Backward(j.steps) {
		isAsWritten, err := j.holds(ctx, step, newState)
		if err == nil && isAsWritten {
			err = j.inParent(step, step.withdraw)
		}
		if err == nil {
			err = j.inParent(step, step.restore)
		}
		if err != nil && !isAbsent(err) {
			return err
		}
	}
	return j.advance(phaseStaging)
}

// setDirectoryModes comes last, since nothing could be cleaned out of a read-only directory.
func (j *journal) setDirectoryModes(ctx context.Context) error {
	for _, change := range j.modes {
		present, err := j.look(ctx, change, io.Discard)
		if err == nil && present == change.Old {
			err = j.setPerm(change.Name, change.New.Perm)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// recoverFrom concludes the Apply of a process that was killed, if there is one. The caller holds
// the lock, so no such Apply is still running.
func recoverFrom(ctx context.Context, root *fsroot.Root) error {
	for _, phase := range phases {
		if !root.Has(phase) {
			continue
		}
		j, err := readJournal(root, phase)
		if err == nil {
			err = j.conclude(context.WithoutCancel(ctx))
		}
		if err != nil {
			return fmt.Errorf("%s is left from an Apply that was cut short, and cannot be concluded: %w", phase, errorForModel(phase, err))
		}
	}
	return nil
}

// readJournal does not trust the file, which may have come with a clone or an archive.
func readJournal(root *fsroot.Root, phase string) (*journal, error) {
	file, info, err := original{Root: root}.openFile(phase)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var record journalRecord
	err = json.NewDecoder(io.LimitReader(file, maxJournalBytes)).Decode(&record)
	if err != nil {
		return nil, err
	}
	if info.Mode()&^os.FileMode(journalMode) != 0 || !journalID.MatchString(record.ID) {
		return nil, errors.New("no Apply wrote it")
	}
	for _, change := range record.Changes {
		if change == nil || !mayChange(root, change.Name) {
			return nil, errors.New("it names a file that this Dir does not let be written")
		}
	}
	j := newJournal(root, record.ID, record.Changes)
	j.phase = phase
	return j, nil
}

func mayChange(root *fsroot.Root, name string) bool {
	isResolved := name == path.Clean(name) && name != "."
	return isResolved && (whyNotWritable(root, name, false) == "" || whyNotWritable(root, name, true) == "")
}
