package pagehost

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// These bytes enclose data on its way through the tokenizer. They are not UTF-8, so no
// character reference can spell them.
const (
	dataStart byte = 0xFE
	dataEnd   byte = 0xFF
	standIn   byte = 0xFD // replaces either of them where the page itself has it
)

func isMark(b byte) bool { return b == dataStart || b == dataEnd }

// marked returns the page with its data enclosed.
func (p *Page) marked() []byte {
	marked := make([]byte, 0, len(p.Text)+2*len(p.Data))
	done := 0
	for _, span := range p.Data {
		start := done + lengthBeforeOpenReference(p.Text[done:span.Start])
		marked = appendUnmarked(marked, p.Text[done:start])
		marked = append(marked, dataStart)
		marked = appendUnmarked(marked, p.Text[start:span.End])
		marked = append(marked, dataEnd)
		done = span.End
	}
	return appendUnmarked(marked, p.Text[done:])
}

func appendUnmarked(to, text []byte) []byte {
	start := len(to)
	to = append(to, text...)
	for i, b := range text {
		if isMark(b) {
			to[start+i] = standIn
		}
	}
	return to
}

// lengthBeforeOpenReference returns the length of text without a character reference that it
// leaves unfinished. Data can finish one, as "sol;" makes a slash of "&", so it counts as data.
func lengthBeforeOpenReference(text []byte) int {
	beforeName := bytes.TrimRightFunc(text, isInReference)
	if bytes.HasSuffix(beforeName, []byte("&")) {
		return len(beforeName) - 1
	}
	return len(text)
}

func isInReference(r rune) bool {
	return r == '#' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// A mixed is text of which some bytes are the author's and some are data.
type mixed struct {
	text   string
	isData []bool // for each byte, or nil if none is
}

// unmark takes the text of a token of the marked page.
func unmark(marked []byte) mixed {
	if !slices.ContainsFunc(marked, isMark) {
		return mixed{text: atom.String(marked)} // which makes no copy of a name that HTML knows
	}
	var text strings.Builder
	text.Grow(len(marked))
	isData := make([]bool, 0, len(marked))
	inData := false
	for _, b := range marked {
		if isMark(b) {
			inData = b == dataStart
			continue
		}
		text.WriteByte(b)
		isData = append(isData, inData)
	}
	return mixed{text.String(), isData}
}

// slice returns a part of m, which must have data.
func (m mixed) slice(start, end int) mixed {
	return mixed{text: m.text[start:end], isData: m.isData[start:end]}
}

// replaced returns m, which must have data, with each match replaced. If any of a match is data,
// all of its replacement is.
func (m mixed) replaced(re *regexp.Regexp, with func(match string) string) mixed {
	matches := re.FindAllStringIndex(m.text, -1)
	if matches == nil {
		return m
	}
	var text []byte
	var isData []bool
	done := 0
	for _, span := range matches {
		start := span[0]
		end := span[1]
		text = append(text, m.text[done:start]...)
		isData = append(isData, m.isData[done:start]...)

		match := m.slice(start, end)
		replacement := with(match.text)
		text = append(text, replacement...)
		isData = append(isData, slices.Repeat([]bool{match.hasData()}, len(replacement))...)
		done = end
	}
	isData = append(isData, m.isData[done:]...)
	return mixed{text: string(text) + m.text[done:], isData: isData}
}

// asAuthored returns the text with its first n bytes counted as the author's.
func (m mixed) asAuthored(n int) mixed {
	isData := slices.Clone(m.isData)
	clear(isData[:n])
	return mixed{m.text, isData}
}

// authoredPrefix returns the text before the first byte of data.
func (m mixed) authoredPrefix() string {
	for i, isData := range m.isData {
		if isData {
			return m.text[:i]
		}
	}
	return m.text
}

func (m mixed) hasData() bool { return len(m.authoredPrefix()) < len(m.text) }

func (m mixed) hasAuthored() bool { return slices.Contains(m.isData, false) }

// dataHasAny reports whether one of the ASCII characters is in the data.
func (m mixed) dataHasAny(characters string) bool {
	for i, isData := range m.isData {
		if isData && strings.IndexByte(characters, m.text[i]) >= 0 {
			return true
		}
	}
	return false
}
