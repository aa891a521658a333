package textfile

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"
	"unicode/utf8"
)

const (
	// chunkBytes is how much is read at a time on the way to a line.
	chunkBytes = 64 << 10

	// secretMargin is how much a Masker sees on each side of what is shown. It is sixteen times
	// what a redactor holds back of a stream.
	secretMargin = 256 << 10
)

// buffers spares each call the clearing of a new one, which costs more than the read.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// A cursor is a position in a file's text. It holds only the text around that position.
type cursor struct {
	format format
	mask   Masker
	margin int

	rest    io.Reader // the text that follows the buffer
	isAtEOF bool      // rest has no more
	pooled  *[]byte
	buffer  []byte
	at      int // the position, in buffer

	line   int // from 1
	column int // in bytes, from 1
}

// newCursor returns a cursor at the start of a file's text, or [ErrBinary]. The caller closes it.
func newCursor(file *io.SectionReader, mask Masker) (*cursor, error) {
	pooled := buffers.Get().(*[]byte)
	c := &cursor{mask: mask, margin: utf8.UTFMax, rest: file, pooled: pooled, buffer: (*pooled)[:0], line: 1, column: 1}
	if mask != nil {
		c.margin = secretMargin
	}
	err := c.fill(chunkBytes)
	if err == nil {
		c.format, err = sniff(c.buffer)
	}
	if err != nil {
		c.close()
		return nil, err
	}

	bomBytes := len(c.format.bom)
	c.buffer = slices.Delete(c.buffer, 0, bomBytes)
	if c.format.utf16 != nil {
		c.rest = c.format.utf16.NewDecoder().Reader(io.NewSectionReader(file, int64(bomBytes), file.Size()))
		c.buffer = c.buffer[:0]
		c.isAtEOF = false
	}
	return c, nil
}

func (c *cursor) close() {
	*c.pooled = c.buffer
	buffers.Put(c.pooled)
}

// fill reads until n bytes follow the position, or the file ends.
func (c *cursor) fill(n int) error {
	if unneeded := c.at - c.margin; unneeded > c.margin && !c.isAtEOF {
		c.buffer = c.buffer[:copy(c.buffer, c.buffer[unneeded:])]
		c.at -= unneeded
	}
	for len(c.ahead()) < n && !c.isAtEOF {
		wanted := min(n-len(c.ahead()), chunkBytes)
		held := len(c.buffer)
		c.buffer = slices.Grow(c.buffer, wanted)
		read, err := c.rest.Read(c.buffer[held : held+wanted])
		c.buffer = c.buffer[:held+read]
		c.isAtEOF = errors.Is(err, io.EOF)
		if err != nil && !c.isAtEOF {
			return err
		}
	}
	return nil
}

// ahead returns what the buffer has from the position on.
func (c *cursor) ahead() []byte { return c.buffer[c.at:] }

// advance moves the position by n bytes, which the buffer has.
func (c *cursor) advance(n int) {
	passed := c.ahead()[:n]
	c.at += n
	endings := bytes.Count(passed, []byte("\n"))
	if endings == 0 {
		c.column += n
		return
	}
	c.line += endings
	c.column = n - bytes.LastIndexByte(passed, '\n')
}

// seekLine moves on to the start of a line, or to the end of the file if it has fewer.
func (c *cursor) seekLine(line int) error {
	for c.line < line {
		err := c.fill(chunkBytes)
		if err != nil || len(c.ahead()) == 0 {
			return err
		}
		c.advance(lengthOfLines(c.ahead(), line-c.line))
	}
	return nil
}

// lengthOfLines returns that of the first n lines of text, or of all of it if it has fewer.
func lengthOfLines(text []byte, n int) int {
	if bytes.Count(text, []byte("\n")) < n {
		return len(text)
	}
	length := 0
	for range n {
		length += bytes.IndexByte(text[length:], '\n') + 1
	}
	return length
}

// seekColumn moves on to a column, or to the end of the line if that is shorter.
func (c *cursor) seekColumn(column int) error {
	for c.column < column {
		err := c.fill(chunkBytes)
		if err != nil {
			return err
		}
		restOfLine, _, _ := bytes.Cut(c.ahead(), []byte("\n"))
		if len(restOfLine) == 0 {
			return nil
		}
		c.advance(min(len(restOfLine), column-c.column))
	}
	return nil
}

// peek returns up to n bytes from the position on, and whether the file ends with them. They are
// valid until the next read.
func (c *cursor) peek(n int) (text []byte, isLast bool, err error) {
	err = c.fill(n + c.margin)
	if err != nil {
		return nil, false, err
	}
	if len(c.ahead()) <= n {
		return c.ahead(), true, nil
	}
	return c.ahead()[:characterStart(c.ahead(), n)], false, nil
}

// show returns the view of n bytes that peek has returned. It goes on to the end of a secret
// that starts among them.
func (c *cursor) show(n int) (view, error) {
	if c.mask == nil {
		return newView(string(c.ahead()[:n]), nil, keepCRLF), nil
	}
	withMargins := string(c.buffer)
	masks, err := c.mask(withMargins)
	if err != nil {
		return view{}, err
	}
	var shown []Change
	end := c.at + n
	for _, mask := range masks {
		if mask.End > c.at && mask.Start < end {
			shown = append(shown, Change{Start: max(mask.Start-c.at, 0), End: mask.End - c.at, New: mask.New})
			end = max(end, mask.End)
		}
	}
	return newView(withMargins[c.at:end], shown, keepCRLF), nil
}
