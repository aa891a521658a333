package syntax

import (
	"cmp"
	"slices"
	"unicode/utf8"
)

// A Span is the bytes of a query from Start up to End.
type Span struct{ Start, End int }

// Tokens are those of a query, without its comments. The tree says only where a node starts, and
// they say where it ends.
type Tokens []token

type token struct {
	Span
	kind string // a punctuation mark, or the scanner's name for any other token
}

// Scan returns the tokens of a query. Its error is a rejection.
func Scan(query string) (Tokens, error) {
	scanned, err := scan(query)
	if err != nil {
		return nil, syntaxError(err)
	}
	tokens := make(Tokens, 0, len(scanned.Tokens))
	for _, t := range scanned.Tokens {
		span := Span{int(t.Start), int(t.End)}
		kind := t.Token.String()
		if t.Token < utf8.RuneSelf {
			kind = query[span.Start:span.End]
		}
		if kind != "SQL_COMMENT" && kind != "C_COMMENT" {
			tokens = append(tokens, token{span, kind})
		}
	}
	return tokens, nil
}

// Reference returns the text of a ColumnRef.
func (t Tokens) Reference(n *Node) Span {
	first := t.indexOf(n)
	return t.span(first, t.endOfName(first))
}

// BracketedReference returns the text of a ColumnRef with the brackets that hold only it, other than those of ROW.
func (t Tokens) BracketedReference(n *Node) Span {
	first := t.indexOf(n)
	last := t.endOfName(first)
	for t.is(first-1, "(") && t.is(last+1, ")") && !t.is(first-2, "ROW") {
		first--
		last++
	}
	return t.span(first, last)
}

// Schema returns the first part of a ColumnRef, with its dot.
func (t Tokens) Schema(n *Node) Span {
	first := t.indexOf(n)
	return t.span(first, t.endOfIdentifier(first)+1)
}

// Table returns the text of a RangeVar up to its alias: name, name *, ONLY name or ONLY (name).
func (t Tokens) Table(n *Node) Span { return t.span(t.table(n)) }

// TableKeyword returns the keyword of the TABLE statement that has a RangeVar.
func (t Tokens) TableKeyword(n *Node) Span {
	first, _ := t.table(n)
	return t.span(first-1, first-1)
}

func (t Tokens) table(n *Node) (first, last int) {
	first = t.indexOf(n)
	last = t.endOfName(first)
	switch {
	case t.is(first-1, "ONLY"):
		return first - 1, last
	case t.is(first-2, "ONLY") && t.is(first-1, "("):
		return first - 2, last + 1
	case t.is(last+1, "*"):
		return first, last + 1
	}
	return first, last
}

// Sample returns the text of a RangeTableSample from its keyword on.
func (t Tokens) Sample(n *Node) Span {
	method := t.indexOf(n)
	last := t.closingBracket(t.endOfName(method) + 1)
	if t.is(last+1, "REPEATABLE") {
		last = t.closingBracket(last + 2)
	}
	return t.span(method-1, last)
}

// indexOf returns the token at which a node starts.
func (t Tokens) indexOf(n *Node) int {
	i, _ := slices.BinarySearchFunc(t, n.Location(), func(t token, offset int) int { return cmp.Compare(t.Start, offset) })
	return i
}

// endOfName returns the last token of a dotted name, which may be a star.
func (t Tokens) endOfName(first int) int {
	last := t.endOfIdentifier(first)
	for t.is(last+1, ".") {
		last = t.endOfIdentifier(last + 2)
	}
	return last
}

// endOfIdentifier passes over the two further tokens of U&"name" UESCAPE '!'.
func (t Tokens) endOfIdentifier(first int) int {
	if t.is(first, "UIDENT") && t.is(first+1, "UESCAPE") {
		return first + 2
	}
	return first
}

func (t Tokens) closingBracket(opening int) int {
	depth := 0
	for i := opening; i < len(t); i++ {
		switch t[i].kind {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return len(t)
}

func (t Tokens) is(i int, kind string) bool { return i >= 0 && i < len(t) && t[i].kind == kind }

// span returns the text of some tokens. If they do not exist, it is one that no splice accepts.
func (t Tokens) span(first, last int) Span {
	if first < 0 || last >= len(t) {
		return Span{-1, -1}
	}
	return Span{t[first].Start, t[last].End}
}
