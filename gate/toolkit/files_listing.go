package toolkit

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const listDirDescription = "Lists one folder, by name. A folder ends in /, and a link in @."

type listDirArgs struct {
	Path *allowlist.Path `json:"path" description:"The folder, if not the top one."`
	Skip int             `json:"skip,omitempty" validate:"min=0" description:"How many lines of the result to leave out, as one that was cut tells you to."`
}

func (t *fileTools) list(ctx context.Context, args listDirArgs) (string, error) {
	directory, err := t.placeOrTop(args.Path)
	if err != nil {
		return "", err
	}
	entries, err := t.files.ReadDir(ctx, capability.FromContext(ctx), directory)
	if err != nil {
		return "", t.explain(directory, err)
	}
	out := listing{room: t.room(), skip: args.Skip}
	for _, entry := range entries {
		if !out.add(entry.Name() + typeSuffix(entry)) {
			break
		}
	}
	return out.show("the folder has nothing to list"), nil
}

func typeSuffix(entry fs.DirEntry) string {
	switch entry.Type() {
	case fs.ModeDir:
		return "/"
	case fs.ModeSymlink:
		return "@"
	}
	return ""
}

// A listing is one page of the lines of a result.
type listing struct {
	room int
	skip int

	text  strings.Builder
	lines int // skipped or shown
	isCut bool
}

// add reports false if the line does not fit. The first always does, so that each page gets further.
func (l *listing) add(line string) bool {
	if l.lines >= l.skip {
		if l.text.Len() > 0 && l.text.Len()+len(line) >= l.room {
			l.isCut = true
			return false
		}
		l.text.WriteString(refuse.Clip(line, l.room))
		l.text.WriteByte('\n')
	}
	l.lines++
	return true
}

func (l *listing) show(ifEmpty string) string {
	switch {
	case l.isCut:
		return withNote(l.text.String(), fmt.Sprintf("cut: there is more; ask for less, or go on with skip=%d", l.lines))
	case l.lines == 0:
		return withNote("", ifEmpty)
	case l.text.Len() == 0:
		return withNote("", fmt.Sprintf("skip is past the end of the result, whose last line is %d", l.lines))
	}
	return l.text.String()
}
