package markdown

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/invisible"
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
	paragraph paragraph
	math      math
	mode      mode
	// last is the last byte of the output.
	last byte
	// lastRune is the last character of the output.
	lastRune rune
	// afterEntity is how the output ends once it is decoded. It is zero unless that is with an entity.
	afterEntity invisible.Context
	// afterLocalPart is set if the output ends in what could start an email address.
	afterLocalPart bool
	// startsLine is set if only the markers of quotes and lists come before, on this line.
	startsLine bool
}

// paragraph is what earlier text has left open, to some client. It is forgotten where every
// client starts a new block.
type paragraph struct {
	openBrackets int                  // that were passed on with no partner
	openEmphasis [maxEmphasisRun]bool // by the length of the run
	openStrike   bool
	hasTilde     bool

	hasOpener      bool // of a formula
	hasLooseOpener bool // of one that not every client has closed
	mayCutFormula  bool // there is markup at which a client may miss an opener
	codeMayBeCut   bool // a client may pair backticks in another way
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
	f.lastRune = '\n'
	f.math.judge.policy = policy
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
		end := maxLookahead
		for isContinuationByte(text[end]) {
			end--
		}
		return window{text: text[:end], beyond: truncated}
	case final:
		return window{text: text, beyond: '\n'}
	default:
		return window{text: text, beyond: pending}
	}
}

func (f *filter) advance() int {
	if f.mode == atLineStart {
		prefixEnd := f.startLine()
		f.math.formulaLeft = max(0, f.math.formulaLeft-prefixEnd)
		if prefixEnd > 0 {
			return prefixEnd
		}
	}
	if f.mode == inCode {
		used := f.code()
		f.math.formulaLeft = max(0, f.math.formulaLeft-used) // a formula may have a blank line
		return used
	}
	return f.inline(0)
}

// code handles a piece of a line of code, or the end of a blank line.
func (f *filter) code() int {
	switch {
	case f.fence.language == mathLanguage:
		return f.mathFenceLine()
	case f.fence.isDrawn:
		return f.diagramLine()
	default:
		return f.restOfCodeLine()
	}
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
		f.lastRune, _ = utf8.DecodeLastRuneInString(part)
		f.afterEntity = invisible.Context{}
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
