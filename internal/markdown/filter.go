package markdown

import (
	"slices"
	"strings"
)

// maxLookahead bounds how far ahead one step looks, and so what a stream holds back.
const maxLookahead = 4096

// A filter rewrites markdown in steps. Each step handles the prefix of a line (filter_blocks.go),
// a piece of code, or one inline construct (filter_inline.go). A step that looks past the input
// is undone, and made again when there is more, so the result cannot depend on how the input
// was split.
//
// Unless they say otherwise, its methods take indexes into the window's text, append to out,
// and return the index at which the input goes on.
type filter struct {
	window
	state
	policy      *Policy
	definitions map[string]string // the destination of each link definition, by its label
	out         []byte

	inBrackets bool // the window is the text between a pair of brackets
	inLink     bool // that text is certainly a link's, so no renderer makes another link in it
}

// state is what a step changes, and what undoing it restores. It shares nothing that is
// changed in place.
type state struct {
	blocks
	mode mode
	// last is the last byte of the output.
	last byte
	// afterLocalPart is set if the output ends in what could start an email address.
	afterLocalPart bool
	// startsLine is set if only the markers of quotes and lists come before, on this line.
	startsLine bool
}

// A mode says what the next step reads.
type mode uint8

const (
	atLineStart mode = iota
	inText
	inCode
)

func newFilter(policy *Policy) filter {
	f := filter{policy: policy}
	f.afterBlank = true
	f.last = '\n'
	return f
}

// step makes one step, and returns how many bytes of text that used, or 0 if it needs more.
// If final is set, there will be no more.
func (f *filter) step(text string, final bool) int {
	f.window = newWindow(text, final)
	savedState := f.state
	savedLength := len(f.out)

	used := f.advance()
	if f.starved {
		f.state = savedState
		f.out = f.out[:savedLength]
		return 0
	}
	return used
}

func newWindow(text string, final bool) window {
	switch {
	case len(text) > maxLookahead:
		return window{text: text[:maxLookahead], beyond: truncated}
	case final:
		return window{text: text, beyond: '\n'}
	default:
		return window{text: text, beyond: pending}
	}
}

func (f *filter) advance() int {
	if f.mode == atLineStart {
		if prefixEnd := f.startLine(); prefixEnd > 0 {
			return prefixEnd
		}
	}
	if f.mode == inCode {
		return f.restOfCodeLine()
	}
	return f.inline(0)
}

// restOfCodeLine passes code on as it comes.
func (f *filter) restOfCodeLine() int {
	newline := strings.IndexByte(f.text, '\n')
	if newline < 0 {
		return f.keep(0, len(f.text))
	}
	f.mode = atLineStart
	return f.keep(0, newline+1)
}

// keep emits text[from:to] as it is, and returns to.
func (f *filter) keep(from, to int) int {
	f.emit(f.text[from:to])
	return to
}

// escapeEach emits text[from:to] with a backslash before each byte, and returns to.
func (f *filter) escapeEach(from, to int) int {
	f.startsLine = false
	for i := from; i < to; i++ {
		f.emit(`\`, f.text[i:i+1])
	}
	return to
}

func (f *filter) emit(parts ...string) {
	for _, part := range parts {
		if part == "" {
			continue
		}
		f.out = append(f.out, part...)
		f.last = part[len(part)-1]
		f.trackLocalPart(part)
	}
}

// trackLocalPart updates afterLocalPart. The punctuation that an address can have leaves it
// as it is.
func (f *filter) trackLocalPart(emitted string) {
	for _, c := range slices.Backward([]byte(emitted)) {
		if isAlnum(c) || c == '<' {
			f.afterLocalPart = true
			return
		}
		if !isLocalPartByte(c) {
			f.afterLocalPart = false
			return
		}
	}
}
