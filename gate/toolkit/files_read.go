package toolkit

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/textfile"
)

const readFileDescription = "Reads a text file, or a range of its lines. " +
	"If the file goes on, a last line in brackets says so and how to read on; that line is no part of the file."

type readFileArgs struct {
	Path        allowlist.Path `json:"path"`
	StartLine   int            `json:"start_line,omitempty" validate:"min=0" description:"The first line to show, counting from 1."`
	EndLine     int            `json:"end_line,omitempty" validate:"min=0" description:"The last line to show."`
	StartColumn int            `json:"start_column,omitempty" validate:"min=0" description:"Only for reading on within a very long line, as a result tells you to."`
	LineNumbers bool           `json:"line_numbers,omitempty" description:"Puts its number and a tab before each line."`
}

func (t *fileTools) read(ctx context.Context, args readFileArgs) (string, error) {
	wanted := textfile.Range{
		FirstLine:   max(args.StartLine, 1),
		LastLine:    args.EndLine,
		FirstColumn: args.StartColumn,
		IsNumbered:  args.LineNumbers,
		MaxBytes:    t.room(),
	}
	if wanted.LastLine > 0 && wanted.LastLine < wanted.FirstLine {
		return "", gate.Failf("end_line is before start_line; it is the number of the last line to show, and not a count")
	}

	var page textfile.Page
	var size int64
	err := t.files.ReadWith(ctx, capability.FromContext(ctx), args.Path, func(file *io.SectionReader) (err error) {
		size = file.Size()
		page, err = textfile.ReadPage(file, wanted, maskerOf(ctx))
		return err
	})
	switch {
	case errors.Is(err, textfile.ErrBinary):
		return fmt.Sprintf("[%s is a binary file of %d bytes, and cannot be shown as text]", quoteName(args.Path), size), nil
	case err != nil:
		return "", t.explain(args.Path, err)
	}
	return showPage(page, wanted, size)
}

// showPage adds a note unless the page is all that the file has from its start on.
func showPage(page textfile.Page, wanted textfile.Range, size int64) (string, error) {
	lastLine := page.NextLine // that was reached
	if page.NextColumn == 1 {
		lastLine--
	}
	switch {
	case page.Text == "" && lastLine == 0:
		return "[the file is empty]", nil
	case page.Text == "":
		return "", gate.Failf("that is past the end of the file, whose last line is %d", lastLine)
	case page.IsLast:
		return page.Text, nil
	case page.NextColumn > 1:
		return withNote(page.Text, fmt.Sprintf("cut: line %d goes on, in a file of %d bytes; read on with start_line=%d and start_column=%d",
			lastLine, size, page.NextLine, page.NextColumn)), nil
	}
	return withNote(page.Text, fmt.Sprintf("cut: these are lines %d to %d, of a file of %d bytes; read on with start_line=%d",
		wanted.FirstLine, lastLine, size, page.NextLine)), nil
}
