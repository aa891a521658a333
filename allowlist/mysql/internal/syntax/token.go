package syntax

import (
	"sort"
	"strings"
)

// A Kind is a class of tokens.
type Kind uint8

// The kinds of token. Comments and spaces are not tokens.
const (
	None       Kind = iota // before the first token, and after the last
	Word                   // a keyword or a name, without quotes
	QuotedName             // in backticks
	String                 // in single or double quotes, with any x, b or N before them
	Number
	Symbol // one byte of an operator or of punctuation
)

// A Token is a part of a query. Start and End are offsets in bytes.
type Token struct {
	Kind       Kind
	Start, End int
	Text       string // as it is written, with any quotes
}

// Is reports whether t is the symbol, or the unquoted word in any case. It takes ASCII in lower case.
func (t Token) Is(text string) bool {
	if len(t.Text) != len(text) {
		return false
	}
	for i := range len(text) {
		if lowerASCII(t.Text[i]) != text[i] {
			return false
		}
	}
	return true
}

// IsName reports whether t is a word or a quoted name.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == QuotedName }

// Name returns the name that t spells, without its backticks.
func (t Token) Name() string {
	if t.Kind != QuotedName {
		return t.Text
	}
	return strings.ReplaceAll(t.Text[1:len(t.Text)-1], "``", "`")
}

// Touches reports whether next follows t with no space or comment between them.
func (t Token) Touches(next Token) bool { return t.End == next.Start }

// Tokens are those of one query, in order.
type Tokens []Token

// At returns a token, or one of the kind None if i is out of range.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{Start: -1, End: -1}
	}
	return ts[i]
}

// HasAt reports whether some symbols or words follow each other, from an index on.
func (ts Tokens) HasAt(first int, texts ...string) bool {
	for i, text := range texts {
		if !ts.At(first + i).Is(text) {
			return false
		}
	}
	return true
}

// Index returns the index of the first token that starts at or after an offset, or else len(ts).
func (ts Tokens) Index(offset int) int {
	return sort.Search(len(ts), func(i int) bool { return ts[i].Start >= offset })
}

func lowerASCII(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c - 'A' + 'a'
	}
	return c
}
