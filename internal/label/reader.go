package label

import (
	"strings"
	"unicode/utf8"
)

const (
	maxWord = 64  // of a label, a type or a field's name
	maxGap  = 128 // of the white space between two of them
)

// A reader gives a step the text, by offsets that count from the start of the view.
type reader struct {
	text      []byte // from base on
	base      int
	final     bool
	needsMore bool // a step has asked for text that is yet to come
}

func (r *reader) end() int { return r.base + len(r.text) }

// at returns the byte at i, or NUL outside the text.
func (r *reader) at(i int) byte {
	if i >= r.end() {
		r.needsMore = !r.final
		return 0
	}
	if i < r.base {
		return 0
	}
	return r.text[i-r.base]
}

func (r *reader) runeAt(i int) (c rune, size int) {
	first := r.at(i)
	if first < utf8.RuneSelf {
		return rune(first), 1
	}
	rest := r.text[i-r.base:]
	if !utf8.FullRune(rest) {
		r.needsMore = !r.final
	}
	return utf8.DecodeRune(rest)
}

func (r *reader) slice(from, to int) string {
	from = max(from, r.base)
	to = min(to, r.end())
	if from >= to {
		return ""
	}
	return string(r.text[from-r.base : to-r.base])
}

// is reports whether the byte at i is one of set.
func (r *reader) is(i int, set string) bool { return strings.IndexByte(set, r.at(i)) >= 0 }

// has reports whether text stands at i. Its small ASCII letters also match capitals.
func (r *reader) has(i int, text string) bool {
	for n := range len(text) {
		if c := r.at(i + n); c != text[n] && toLower(c) != text[n] {
			return false
		}
	}
	return true
}

// after returns the end of the first of texts that stands at i, or else i.
func (r *reader) after(i int, texts ...string) int {
	first := r.at(i)
	for _, text := range texts {
		startsAlike := text[0] == first || text[0] == toLower(first)
		if startsAlike && r.has(i, text) {
			return i + len(text)
		}
	}
	return i
}

func (r *reader) hasAny(i int, texts ...string) bool { return r.after(i, texts...) > i }

// skip passes over at most limit bytes of a class.
func (r *reader) skip(i, limit int, in func(byte) bool) int {
	for end := i + limit; i < end && in(r.at(i)); {
		i++
	}
	return i
}

// skipAny passes over at most limit bytes that are in set.
func (r *reader) skipAny(i, limit int, set string) int {
	for end := i + limit; i < end && r.is(i, set); {
		i++
	}
	return i
}

// skipBack passes backwards over at most a word's length of a class.
func (r *reader) skipBack(i int, in func(byte) bool) int {
	for start := i - maxWord; i > start && in(r.at(i-1)); {
		i--
	}
	return i
}

func (r *reader) skipWord(i int) int { return r.skip(i, maxWord, isWordByte) }

func (r *reader) wordAt(i int) string { return r.slice(i, r.skipWord(i)) }

// skipAlphanumerics passes over letters and digits up to end, or as far as the text has come.
func (r *reader) skipAlphanumerics(i, end int) int {
	end = min(end, r.end())
	for i < end && isAlphanumeric(r.text[i-r.base]) {
		i++
	}
	return i
}

func (r *reader) skipBackslashes(i int) int { return r.skip(i, maxWord, isBackslash) }

// afterEscape returns the end of an escape such as \n that stands at i, or else i.
func (r *reader) afterEscape(i int, letters string) int {
	letter := r.skipBackslashes(i)
	if letter > i && r.is(letter, letters) {
		return letter + 1
	}
	return i
}

// skipSpaces passes over spaces and tabs, escaped or not.
func (r *reader) skipSpaces(i int) int {
	for end := i + maxGap; i < end; {
		next := r.afterEscape(i, "t")
		if isSpace(r.at(i)) {
			next = i + 1
		}
		if next == i {
			break
		}
		i = next
	}
	return i
}

// afterNewline returns the end of a line ending, escaped or not, that stands at i, or else i.
func (r *reader) afterNewline(i int) int {
	i = r.after(i, "\r")
	i = r.afterEscape(i, "r")
	if r.at(i) == '\n' {
		return i + 1
	}
	return r.afterEscape(i, "n")
}

// skipToText passes over spaces and at most one line ending.
func (r *reader) skipToText(i int) int {
	i = r.skipSpaces(i)
	i = r.afterNewline(i)
	return r.skipSpaces(i)
}

func (r *reader) endsLine(i int) bool { return r.at(i) == 0 || r.afterNewline(i) > i }
