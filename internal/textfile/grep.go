package textfile

import (
	"bytes"
	"context"
	"io"
	"strings"
)

const (
	// blockBytes is how much is searched at a time. A longer line is searched in pieces.
	blockBytes = 1 << 20

	// maxLineBytes is how much of a line is shown.
	maxLineBytes = 500
)

// A Line is one that matches, or stands near one that does.
type Line struct {
	Number  int
	Text    string // without its ending, and cut around the match if it is long
	IsMatch bool
}

// A Grep finds the lines of a file that match.
type Grep struct {
	Pattern *Pattern
	Context int // how many lines to give on each side of a match
	Mask    Masker
}

// Search gives each line that it finds to visit, once and in order, until that returns an error.
// It returns [ErrBinary] for a file that is not text.
func (g Grep) Search(ctx context.Context, file *io.SectionReader, visit func(Line) error) error {
	c, err := newCursor(file, g.Mask)
	if err != nil {
		return err
	}
	defer c.close()
	near := neighbours{context: g.Context, visit: visit}
	for {
		block, isLast, err := c.peek(blockBytes)
		if err != nil {
			return err
		}
		if wholeLines := bytes.LastIndexByte(block, '\n') + 1; wholeLines > 0 && !isLast {
			block = block[:wholeLines]
		}

		// No block is passed over for what its secrets hold, or the result would tell of them.
		mayHoldContext := near.owed > 0 || (g.Context > 0 && !isLast)
		if g.Mask != nil || mayHoldContext || g.Pattern.mayMatch(block) {
			err = g.searchBlock(ctx, c, len(block), mayHoldContext, &near)
		}
		if err != nil || isLast {
			return err
		}
		c.advance(len(block))
	}
}

// searchBlock searches the next n bytes.
func (g Grep) searchBlock(ctx context.Context, c *cursor, n int, mayHoldContext bool, near *neighbours) error {
	shown, err := c.show(n)
	if err != nil {
		return err
	}
	if !mayHoldContext && !g.Pattern.mayMatchString(shown.text) {
		return nil
	}
	number := c.line
	for line := range strings.Lines(shown.text) {
		line = withoutEnding(line)
		start, isMatch := g.Pattern.find(line)
		err = near.add(Line{Number: number, Text: line, IsMatch: isMatch}, start)
		if err != nil {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		number++
	}
	return nil
}

// neighbours passes on the lines that match, and those around them.
type neighbours struct {
	context int
	visit   func(Line) error
	before  []Line // the latest that were not passed on
	owed    int    // how many more follow a match closely enough
}

func (n *neighbours) add(line Line, matchStart int) error {
	if !line.IsMatch && n.context == 0 {
		return nil
	}
	line.Text = excerpt(line.Text, matchStart)
	switch {
	case line.IsMatch:
		for _, earlier := range n.before {
			if err := n.visit(earlier); err != nil {
				return err
			}
		}
		n.before = nil
		n.owed = n.context
		return n.visit(line)
	case n.owed > 0:
		n.owed--
		return n.visit(line)
	}
	n.before = append(n.before, line)
	n.before = n.before[max(len(n.before)-n.context, 0):]
	return nil
}

// excerpt cuts a long line to the part around an offset, and marks each cut.
func excerpt(line string, offset int) string {
	const lead = maxLineBytes / 4
	if len(line) <= maxLineBytes {
		return line
	}
	start := characterStart(line, max(offset-lead, 0))
	end := characterStart(line, min(start+maxLineBytes, len(line)))
	text := line[start:end]
	if start > 0 {
		text = "…" + text
	}
	if end < len(line) {
		text += "…"
	}
	return text
}
