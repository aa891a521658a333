package textfile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"regexp/syntax"
	"strings"
)

const (
	// blockBytes is how much is searched at a time. A longer line is searched in pieces.
	blockBytes = 1 << 20

	// maxLineBytes is how much of a line is shown.
	maxLineBytes = 500

	// maxInstructions bounds the time that a pattern can take for one block.
	maxInstructions = 2000
)

// A Pattern is a regular expression for one line.
type Pattern struct {
	expression *regexp.Regexp

	// literal is a text that every match holds, or empty. To look for it is many times faster.
	literal      []byte
	literalFolds bool
}

// CompilePattern reads the syntax of package regexp.
func CompilePattern(pattern string, ignoresCase bool) (*Pattern, error) {
	if ignoresCase {
		pattern = "(?i)" + pattern
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, errors.New(fault.Code.String())
	}
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || len(program.Inst) > maxInstructions {
		return nil, errors.New(syntax.ErrLarge.String())
	}
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}

	p := &Pattern{expression: expression}
	if literal := requiredLiteral(tree); literal != nil {
		p.literalFolds = literal.Flags&syntax.FoldCase != 0
		p.literal = p.comparable([]byte(string(literal.Rune)))
	}
	return p, nil
}

// requiredLiteral returns the longest literal that is part of every match, or nil.
func requiredLiteral(tree *syntax.Regexp) *syntax.Regexp {
	if tree.Op == syntax.OpLiteral {
		return tree
	}
	needsEveryPart := tree.Op == syntax.OpConcat || tree.Op == syntax.OpCapture || tree.Op == syntax.OpPlus
	if !needsEveryPart {
		return nil
	}
	var longest *syntax.Regexp
	for _, part := range tree.Sub {
		literal := requiredLiteral(part)
		if literal != nil && (longest == nil || len(literal.Rune) > len(longest.Rune)) {
			longest = literal
		}
	}
	return longest
}

// comparable returns text in one letter case, if the literal matches in any.
func (p *Pattern) comparable(text []byte) []byte {
	if !p.literalFolds {
		return text
	}
	return bytes.ToLower(bytes.ToUpper(text)) // both, since σ and ς have one capital
}

// mayMatch reports false only if no line of text matches.
func (p *Pattern) mayMatch(text []byte) bool { return bytes.Contains(p.comparable(text), p.literal) }

// find returns where a line's first match starts.
func (p *Pattern) find(line string) (start int, isFound bool) {
	if !p.literalFolds && !strings.Contains(line, string(p.literal)) {
		return 0, false
	}
	match := p.expression.FindStringIndex(line)
	if match == nil {
		return 0, false
	}
	return match[0], true
}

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

		mayHoldContext := near.owed > 0 || (g.Context > 0 && !isLast)
		if mayHoldContext || g.Pattern.mayMatch(block) {
			err = g.searchBlock(ctx, c, len(block), mayHoldContext, &near)
		}
		if err != nil || isLast {
			return err
		}
		c.advance(len(block))
	}
}

// searchBlock searches the next n bytes. Masking is the slow step, so it is left out where
// nothing would be shown.
func (g Grep) searchBlock(ctx context.Context, c *cursor, n int, mayHoldContext bool, near *neighbours) error {
	if g.Mask != nil && !mayHoldContext && !g.anyLineMatches(ctx, string(c.ahead()[:n])) {
		return ctx.Err()
	}
	shown, err := c.show(n)
	if err != nil {
		return err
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

func (g Grep) anyLineMatches(ctx context.Context, text string) bool {
	for line := range strings.Lines(text) {
		if _, isMatch := g.Pattern.find(withoutEnding(line)); isMatch {
			return true
		}
		if ctx.Err() != nil {
			break
		}
	}
	return false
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
