package toolkit

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync/atomic"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/prescreen"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/textfile"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

const (
	listChangesDescription = "Lists what has changed in your private copy of the project, and what of that cannot be applied. " +
		"It gives the id of those changes as they are now."
	applyChangesDescription = "Asks for changes to be made in the user's real project, which nothing else that you do reaches. " +
		"Call it when the work is done and tested, with the latest id from "

	idLength = 8
)

// Changes returns list_changes{} and apply_changes{id}, by which a model asks for what it has
// done in ws to be made in the original. Put apply_changes under [gate.Confirm].
//
// list_changes takes a snapshot and gives its id. The question for apply_changes shows the diff of
// that snapshot, and a yes applies exactly that or nothing, whatever has happened in the workspace
// since. Nobody is asked about a diff that is too long to show whole; see [WithUnsafeCutDiffs].
func Changes(ws *sandbox.Workspace, opts ...Option) []gate.Tool {
	s := newSettings(opts)
	t := &changeTools{settings: s, ws: ws, files: newFilesSink(s)}
	list := sink.NewTool(s.prefix+"list_changes", schema.MustFor[struct{}](), t.list, s.longRunning()...)
	apply := sink.NewTool(s.prefix+"apply_changes", schema.MustFor[applyArgs](), t.apply, s.longRunning()...)

	listTool := gate.Of(list, listChangesDescription).Using().ReadOnly()
	applyTool := gate.Of(apply, applyChangesDescription+list.Name()+".").Using(t.files.AllowWrite(ws.Original()))
	return []gate.Tool{listTool, gate.Previewed(applyTool, t.preview)}
}

// WithUnsafeCutDiffs lets a person be asked about changes whose diff is over 64 KiB, as that of a
// lock file can be. They see its start and that it is cut, and a yes applies the rest unseen.
func WithUnsafeCutDiffs() Option { return Option{func(s *settings) { s.allowsCutDiffs = true }} }

// longRunning returns the options of a tool whose work grows with the project.
func (s settings) longRunning() []sink.Option {
	return append([]sink.Option{noToolTimeout}, s.sinkOptions...)
}

type changeTools struct {
	settings
	ws     *sandbox.Workspace
	files  *sink.Files
	latest atomic.Pointer[snapshot]
}

// A snapshot is the changes at one moment. Its id is random, so that no approval, remembered or
// suspended, can come to stand for other changes.
type snapshot struct {
	id      string
	changes sandbox.Changes

	// isUnshowable is set once a preview has failed. The gate may ask about such a call even so.
	isUnshowable atomic.Bool
}

type applyArgs struct {
	ID string `json:"id" validate:"required,alphanum,max=64"`
}

func (t *changeTools) list(ctx context.Context, _ struct{}) (string, error) {
	changes, err := t.ws.Changes(ctx)
	if err != nil {
		return "", err
	}
	summary, err := prescreen.Text(ctx, changes.Summary())
	if err != nil {
		return "", err
	}
	summary = refuse.Clip(summary, t.maxResultBytes)
	if changes.IsEmpty() {
		return asLines(summary) + "There is nothing to apply.", nil
	}
	return fmt.Sprintf("%sThe id of these changes is %s.", asLines(summary), t.keep(changes).id), nil
}

// keep returns the latest snapshot if it has these very changes and can still be applied, or else a new one.
func (t *changeTools) keep(changes sandbox.Changes) *snapshot {
	latest := t.latest.Load()
	if latest != nil && latest.changes.Equal(changes) && !latest.isUnshowable.Load() {
		return latest
	}
	taken := &snapshot{id: rand.Text()[:idLength], changes: changes}
	t.latest.Store(taken)
	return taken
}

func (t *changeTools) find(id string) (*snapshot, error) {
	latest := t.latest.Load()
	if latest == nil || latest.id != id {
		return nil, refuse.New(sinksafe.CodeNotListed, "that is not the id of the latest changes; call %slist_changes, and give the id from its result", t.prefix)
	}
	return latest, nil
}

func (t *changeTools) preview(ctx context.Context, args applyArgs) (string, error) {
	found, err := t.find(args.ID)
	if err != nil {
		return "", err
	}
	text, err := t.show(ctx, found.changes)
	if err != nil {
		found.isUnshowable.Store(true)
	}
	return text, err
}

func (t *changeTools) show(ctx context.Context, changes sandbox.Changes) (string, error) {
	err := refuseConflicts(changes)
	if err != nil {
		return "", err
	}
	diff, isWhole := changes.Diff()
	diff, err = textfile.MaskForReview(diff, maskerOf(ctx))
	if err != nil {
		return "", err
	}
	summary, err := prescreen.Text(ctx, changes.Summary())
	if err != nil {
		return "", err
	}
	prescreen.MarkFinal(ctx)

	text := asLines(summary) + "\n" + diff
	fits := isWhole && len(text) <= prescreen.MaxPreviewBytes
	if !fits && !t.allowsCutDiffs {
		const format = "the diff is over the %d bytes that the user can be shown, so nothing was applied; " +
			"remove what is not needed, or move some changes to $TMPDIR and apply them in steps, or tell the user"
		return "", refuse.New(sinksafe.CodeTooLarge, format, prescreen.MaxPreviewBytes)
	}
	return text, nil
}

// refuseConflicts spares a person the question about changes that a yes could not apply.
func refuseConflicts(changes sandbox.Changes) error {
	var names []string
	for _, change := range changes.List() {
		if change.IsConflict {
			names = append(names, change.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return refuse.OriginalChanged(names...)
}

func (t *changeTools) apply(ctx context.Context, args applyArgs) (string, error) {
	found, err := t.find(args.ID)
	if err != nil {
		return "", err
	}
	if found.isUnshowable.Load() {
		return "", refuse.New(sinksafe.CodeNotApproved, "the user could not be shown these changes, so nothing was applied; ask again with this call alone")
	}
	if err := t.files.Apply(ctx, capability.FromContext(ctx), found.changes); err != nil {
		return "", err
	}
	t.latest.CompareAndSwap(found, nil)
	return "Applied, as they were when they were listed. Later edits are still only in your copy.", nil
}
