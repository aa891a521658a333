package markdown

import (
	"slices"
	"strings"
)

// maxHold bounds how far ahead one step looks, and so what a stream holds back.
const maxHold = 4096

// A filter works in steps. A step that looks past the input is undone, and made again
// when there is more, so the result cannot depend on how the input was split.
type filter struct {
	state
	policy      *Policy
	definitions map[string]string // destinations by label
	out         []byte

	text    string // what the step can see
	beyond  byte   // what lies past it: a line's end, cut, or pending
	starved bool
	inLink  bool // text is that of a link, where no renderer makes another
	nested  bool // text is what stands between brackets
}

// These stand past the end of a step's text. Clean text has no NUL and no 0xFF.
const (
	cut     = 0    // there is more, but it is too far ahead
	pending = 0xFF // there may be more
)

// state is all that a step can change. It shares nothing that is changed in place.
type state struct {
	blocks
	mode       mode
	last       byte // of the output
	mailbox    bool // the output ends in what could start an email address
	startsLine bool // nothing but the marks of quotes and lists comes before, on this line
}

type mode uint8

const (
	atLine mode = iota
	inText
	inCode
)

// try makes one step, and returns how much of text that used, or 0 if it needs more.
func (f *filter) try(text string, final bool) int {
	switch f.text, f.starved = text, false; {
	case len(text) > maxHold:
		f.text, f.beyond = text[:maxHold], cut
	case final:
		f.beyond = '\n'
	default:
		f.beyond = pending
	}
	before, mark := f.state, len(f.out)
	n := 0
	if f.mode == atLine {
		n = f.startLine()
	}
	switch {
	case n > 0:
	case f.mode == inCode:
		n = f.restOfCode()
	default:
		n = f.inline(0)
	}
	if f.starved {
		f.state, f.out = before, f.out[:mark]
		return 0
	}
	return n
}

// at returns a byte of the text, with a line's end as LF.
func (f *filter) at(i int) byte {
	switch {
	case i < len(f.text) && f.text[i] == '\r':
		return '\n'
	case i < len(f.text):
		return f.text[i]
	case f.beyond == pending:
		f.starved = true
		return cut
	}
	return f.beyond
}

// skip returns the index of the first byte from i on that is not in set.
func (f *filter) skip(i int, set string) int {
	for strings.IndexByte(set, f.at(i)) >= 0 {
		i++
	}
	return i
}

// until returns the index of the first byte from i on that is in set or ends the line.
func (f *filter) until(i int, set string) int {
	for c := f.at(i); !ends(c) && strings.IndexByte(set, c) < 0; c = f.at(i) {
		i++
	}
	return i
}

// nextLine takes the index of a line's end.
func (f *filter) nextLine(i int) int {
	if i < len(f.text) && f.text[i] == '\r' {
		i++
	}
	return i + 1
}

func (f *filter) emit(parts ...string) {
	for _, s := range parts {
		if s != "" {
			f.out, f.last = append(f.out, s...), s[len(s)-1]
			f.noteMailbox(s)
		}
	}
}

func (f *filter) noteMailbox(emitted string) {
	for _, c := range slices.Backward([]byte(emitted)) {
		if !isMailbox(c) || isAlnum(c) {
			f.mailbox = isAlnum(c) || c == '<'
			return
		}
	}
}

// keep emits text[from:to] as it is, and returns to.
func (f *filter) keep(from, to int) int {
	f.emit(f.text[from:to])
	return to
}

// restOfCode lets code flow as it comes.
func (f *filter) restOfCode() int {
	if i := strings.IndexByte(f.text, '\n'); i >= 0 {
		f.mode = atLine
		return f.keep(0, i+1)
	}
	return f.keep(0, len(f.text))
}

func ends(c byte) bool     { return c == '\n' || c == cut }
func isSpace(c byte) bool  { return c == ' ' || c == '\t' || c == '\n' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isPunct(c byte) bool  { return '!' <= c && c <= '~' && !isAlnum(c) }

func isMailbox(c byte) bool { return isAlnum(c) || oneOf(c, ".!#$%&'*+/=?^_`{|}~-") }

// isWordy takes any byte of a character beyond ASCII as a letter.
func isWordy(c byte) bool { return isAlnum(c) || c >= 0x80 }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }
