package pagehost

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// These bytes enclose data on its way through the tokenizer. They are not UTF-8, so no
// character reference can spell them.
const (
	dataStart byte = 0xFE
	dataEnd   byte = 0xFF
	standIn   byte = 0xFD // for either of them in the page itself
)

// marked returns the page with its data enclosed.
func (p *Page) marked() []byte {
	marked := make([]byte, 0, len(p.Text)+2*len(p.Data))
	done := 0
	for _, span := range p.Data {
		start := done + withoutOpenReference(p.Text[done:span.Start])
		marked = appendUnmarked(marked, p.Text[done:start])
		marked = append(marked, dataStart)
		marked = appendUnmarked(marked, p.Text[start:span.End])
		marked = append(marked, dataEnd)
		done = span.End
	}
	return appendUnmarked(marked, p.Text[done:])
}

func appendUnmarked(to, text []byte) []byte {
	for _, b := range text {
		if b == dataStart || b == dataEnd {
			b = standIn
		}
		to = append(to, b)
	}
	return to
}

// withoutOpenReference returns the length of text without a character reference that it
// leaves unfinished. Data can finish one, as "sol;" makes a slash of "&", so it counts as data.
func withoutOpenReference(text []byte) int {
	beforeName := bytes.TrimRight(text, "#0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
	if bytes.HasSuffix(beforeName, []byte("&")) {
		return len(beforeName) - 1
	}
	return len(text)
}

// A mixed is text of which some bytes are the author's and some are data.
type mixed struct {
	text   string
	isData []bool // for each byte, or nil if none is
}

func unmark(marked string) mixed {
	if strings.IndexByte(marked, dataStart) < 0 && strings.IndexByte(marked, dataEnd) < 0 {
		return mixed{text: marked}
	}
	text := make([]byte, 0, len(marked))
	isData := make([]bool, 0, len(marked))
	inData := false
	for _, b := range []byte(marked) {
		if b == dataStart || b == dataEnd {
			inData = b == dataStart
			continue
		}
		text = append(text, b)
		isData = append(isData, inData)
	}
	return mixed{string(text), isData}
}

// slice takes a part of a text that has data.
func (m mixed) slice(start, end int) mixed { return mixed{m.text[start:end], m.isData[start:end]} }

// replaced takes a text that has data. What replaces a match with any data in it is data.
func (m mixed) replaced(re *regexp.Regexp, with func(match string) string) mixed {
	matches := re.FindAllStringIndex(m.text, -1)
	if matches == nil {
		return m
	}
	var text []byte
	var isData []bool
	done := 0
	for _, span := range matches {
		match := m.slice(span[0], span[1])
		replacement := with(match.text)
		text = append(text, m.text[done:span[0]]...)
		text = append(text, replacement...)
		isData = append(isData, m.isData[done:span[0]]...)
		isData = append(isData, slices.Repeat([]bool{match.hasData()}, len(replacement))...)
		done = span[1]
	}
	return mixed{string(text) + m.text[done:], append(isData, m.isData[done:]...)}
}

// asAuthored returns the text with its first n bytes counted as the author's.
func (m mixed) asAuthored(n int) mixed {
	isData := slices.Clone(m.isData)
	clear(isData[:n])
	return mixed{m.text, isData}
}

// authored returns the text before the first byte of data.
func (m mixed) authored() string {
	for i, isData := range m.isData {
		if isData {
			return m.text[:i]
		}
	}
	return m.text
}

func (m mixed) hasData() bool { return len(m.authored()) < len(m.text) }

// dataHasAny reports whether one of the ASCII characters is in the data.
func (m mixed) dataHasAny(characters string) bool {
	for i, isData := range m.isData {
		if isData && strings.IndexByte(characters, m.text[i]) >= 0 {
			return true
		}
	}
	return false
}
