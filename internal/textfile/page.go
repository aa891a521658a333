package textfile

import (
	"io"
	"math"
	"strconv"
	"strings"
)

// A Range says which part of a file to show. Lines and columns count from 1, and zero means the
// file's own start or end.
type Range struct {
	FirstLine, LastLine int
	FirstColumn         int // in bytes, within the first line
	IsNumbered          bool
	MaxBytes            int
}

// A Page is as much of a [Range] as fits.
type Page struct {
	Text string // empty, if the range starts past the file's end
	// NextLine and NextColumn are where the text that is not shown starts, or the file ends.
	NextLine, NextColumn int
	IsLast               bool // the file has no more
}

// ReadPage returns a part of a file, or [ErrBinary].
func ReadPage(file *io.SectionReader, r Range, mask Masker) (Page, error) {
	c, err := newCursor(file, mask)
	if err != nil {
		return Page{}, err
	}
	defer c.close()
	err = c.seekLine(r.FirstLine)
	if err != nil {
		return Page{}, err
	}
	err = c.seekColumn(r.FirstColumn)
	if err != nil {
		return Page{}, err
	}

	source, isLast, err := c.peek(r.MaxBytes)
	if err != nil {
		return Page{}, err
	}
	length := len(source)
	if r.LastLine > 0 {
		length = lengthOfLines(source, r.LastLine-c.line+1)
	}
	shown, err := c.show(length)
	if err != nil {
		return Page{}, err
	}

	endsInsideLine := !isLast && !strings.HasSuffix(shown.text, "\n")
	end := r.fit(shown, endsInsideLine)
	text := shown.text[:end]
	if r.IsNumbered {
		text = numbered(text, c.line)
	}
	c.advance(shown.toSource(end))
	isLast = c.isAtEOF && len(c.ahead()) == 0
	return Page{Text: text, NextLine: c.line, NextColumn: c.column, IsLast: isLast}, nil
}

// fit returns how much of a view fits: whole lines if one does, and otherwise the start of one.
func (r Range) fit(shown view, endsInsideLine bool) int {
	limit := r.MaxBytes
	if r.IsNumbered {
		limit = r.roomBesideNumbers(shown.text)
	}
	if len(shown.text) <= limit && !endsInsideLine {
		return len(shown.text)
	}
	limit = min(limit, len(shown.text))
	if wholeLines := strings.LastIndexByte(shown.text[:limit], '\n') + 1; wholeLines > 0 {
		return wholeLines
	}
	floor, ceiling := shown.around(characterStart(shown.text, limit))
	if floor == 0 {
		return ceiling // or the next page would start where this one did
	}
	return floor
}

// roomBesideNumbers returns how many bytes of text fit, if each line gets a number.
func (r Range) roomBesideNumbers(text string) int {
	highest := min(r.FirstLine, math.MaxInt/2) + countLines(text)
	numberBytes := len(strconv.Itoa(highest)) + len("\t")
	room := r.MaxBytes
	used := 0
	for line := range strings.Lines(text) {
		room -= numberBytes
		if used+len(line) > room {
			break
		}
		used += len(line)
	}
	return max(room, used)
}

// numbered puts its number and a tab before each line.
func numbered(text string, first int) string {
	const usualNumberBytes = 6
	var out strings.Builder
	out.Grow(len(text) + countLines(text)*usualNumberBytes)
	var digits []byte
	number := int64(first)
	for line := range strings.Lines(text) {
		digits = strconv.AppendInt(digits[:0], number, 10)
		out.Write(digits)
		out.WriteByte('\t')
		out.WriteString(line)
		number++
	}
	return out.String()
}
