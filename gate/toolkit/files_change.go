package toolkit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/textfile"
)

const (
	writeFileDescription = "Makes a file, with any folders that lead to it, or replaces all of one. " +
		"The content is saved exactly as it is given. To change a part of a file, edit it instead."

	editFileDescription = "Replaces a piece of a text file. Copy old exactly from the file, with its indentation and without line numbers, " +
		"and with enough text around it to match only once. The file keeps its line endings and its encoding."
)

type writeFileArgs struct {
	Path    allowlist.Path `json:"path"`
	Content string         `json:"content" validate:"freetext" description:"The whole content of the file."`
}

type editFileArgs struct {
	Path       allowlist.Path `json:"path"`
	Old        string         `json:"old" validate:"freetext" description:"The text to replace."`
	New        string         `json:"new" validate:"freetext" description:"The text to put in its place."`
	ReplaceAll bool           `json:"replace_all,omitempty" description:"Replaces every match, where there may be several."`
}

func (t *fileTools) write(ctx context.Context, args writeFileArgs) (string, error) {
	err := t.files.WriteFileAll(ctx, capability.FromContext(ctx), args.Path, []byte(args.Content))
	if err != nil {
		return "", t.explain(args.Path, err)
	}
	return fmt.Sprintf("Wrote %d bytes to %s.", len(args.Content), quoteName(args.Path)), nil
}

func (t *fileTools) edit(ctx context.Context, args editFileArgs) (string, error) {
	var edited textfile.Edited
	err := t.files.EditFile(ctx, capability.FromContext(ctx), args.Path, func(content []byte) (_ []byte, err error) {
		edited, err = applyEdit(ctx, args, content)
		return edited.Content, err
	})
	switch {
	case err != nil:
		return "", t.explain(args.Path, err)
	case edited.Matches > 1:
		return fmt.Sprintf("Edited %s in %d places, from line %d on.", quoteName(args.Path), edited.Matches, edited.FirstLine), nil
	}
	return fmt.Sprintf("Edited %s at line %d.", quoteName(args.Path), edited.FirstLine), nil
}

func applyEdit(ctx context.Context, args editFileArgs, content []byte) (textfile.Edited, error) {
	edit := textfile.Edit{Old: args.Old, New: args.New, ReplaceAll: args.ReplaceAll, Mask: maskerOf(ctx)}
	edited, err := edit.Apply(content)
	if rejection, ok := errors.AsType[*sinksafe.Rejection](err); ok {
		named := *rejection
		named.Reason = quoteName(args.Path) + " was not edited: " + rejection.Reason
		return textfile.Edited{}, &named
	}
	return edited, err
}

func (t *fileTools) previewWrite(ctx context.Context, args writeFileArgs) (string, error) {
	err := t.checkMayWrite(ctx, args.Path)
	if err != nil {
		return "", err
	}
	before := textfile.Version{Label: "a/" + args.Path.Target()}
	after := textfile.Version{Label: "b/" + args.Path.Target(), Content: []byte(args.Content)}
	before.Content, err = t.files.ReadFile(ctx, capability.FromContext(ctx), args.Path)

	var note string
	switch {
	case errors.Is(err, fs.ErrNotExist):
		before.Label = textfile.NoFile
		note = "This makes a new file.\n"
	case sinksafe.Code(err) == sinksafe.CodeNotGranted:
		note = "This replaces any file of that name. What that holds is not shown, since the conversation may not read it.\n"
	case sinksafe.Code(err) == sinksafe.CodeTooLarge:
		note = "This replaces all of a file that is too large to show.\n"
	case err != nil:
		return "", t.explain(args.Path, err)
	}
	if note != "" && args.Content == "" {
		return note + "It will be empty.\n", nil
	}
	diff, err := textfile.Diff(before, after, maskerOf(ctx))
	return note + diff, err
}

func (t *fileTools) previewEdit(ctx context.Context, args editFileArgs) (string, error) {
	err := t.checkMayWrite(ctx, args.Path)
	if err != nil {
		return "", err
	}
	content, err := t.files.ReadFile(ctx, capability.FromContext(ctx), args.Path)
	if err != nil {
		return "", t.explain(args.Path, err)
	}
	edited, err := applyEdit(ctx, args, content)
	if err != nil {
		return "", err
	}
	before := textfile.Version{Label: "a/" + args.Path.Target(), Content: content}
	after := textfile.Version{Label: "b/" + args.Path.Target(), Content: edited.Content}
	return textfile.Diff(before, after, maskerOf(ctx))
}

// checkMayWrite spares a person the question about a change that the sink would refuse.
func (t *fileTools) checkMayWrite(ctx context.Context, p allowlist.Path) error {
	err := capability.FromContext(ctx).Check(t.files.AllowWrite(t.dir))
	if err != nil {
		return err
	}
	return p.Writable()
}
