package sqltext

import (
	"regexp"
	"strings"
)

// A kind is how a token is written.
type kind uint8

const (
	symbol       kind = iota
	word              // a bare name or a keyword
	quotedName        // in backticks or square brackets
	doubleQuoted      // a name, or a string if nothing has that name
	singleQuoted
	number // or a blob
)

type token struct {
	kind       kind
	role       role
	start, end int
	text       string // folded, and without its quotes
	partner    int    // of an opening or a closing; an opening that is never closed has the last token
}

// Read splits SQL into tokens.
func Read(sql string) Text {
	const bytesPerToken = 4 // a guess, which saves growing the list
	t := Text{sql: sql, tokens: make([]token, 0, len(sql)/bytesPerToken)}
	offset := 0
	for offset < len(sql) {
		rest := sql[offset:]
		if blank := blankLength(rest); blank > 0 {
			offset += blank
			continue
		}
		next := scan(rest)
		next.start += offset
		next.end += offset
		t.tokens = append(t.tokens, next)
		offset = next.end
	}
	t.assignRoles()
	return t
}

const byteOrderMark = "\uFEFF" // SQLite takes it for a space

// blankLength returns the length of the space or the comment that starts sql.
func blankLength(sql string) int {
	switch {
	case strings.IndexByte(" \t\n\v\f\r", sql[0]) >= 0:
		return 1
	case strings.HasPrefix(sql, byteOrderMark):
		return len(byteOrderMark)
	case strings.HasPrefix(sql, "--"):
		return endOf(sql, len("--"), "\n")
	case strings.HasPrefix(sql, "/*"):
		return endOf(sql, len("/*"), "*/")
	}
	return 0
}

// endOf returns the offset after the next closer, or the end of the text.
func endOf(sql string, from int, closer string) int {
	i := strings.Index(sql[from:], closer)
	if i < 0 {
		return len(sql)
	}
	return from + i + len(closer)
}

const (
	hexLiteral     = `0[xX]\w*`
	decimalLiteral = `(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][+-]?\d[\d_]*)?`
	blobLiteral    = `[xX]'[^']*'`
)

var (
	numberOrBlob = regexp.MustCompile(`\A(?:` + hexLiteral + `|` + decimalLiteral + `|` + blobLiteral + `)`)
	longSymbols  = []string{"->>", "->", "||", "<<", ">>", "<=", ">=", "<>", "!=", "=="}
)

// scan returns the token that starts sql.
func scan(sql string) token {
	first := sql[0]
	mayBeNumber := first == '.' || isDigit(first)
	mayBeBlob := strings.HasPrefix(sql[1:], "'")
	if mayBeNumber || mayBeBlob {
		if literal := numberOrBlob.FindString(sql); literal != "" {
			return token{kind: number, end: len(literal)}
		}
	}
	switch {
	case first == '\'':
		return scanQuoted(sql, singleQuoted)
	case first == '"':
		return scanQuoted(sql, doubleQuoted)
	case first == '`':
		return scanQuoted(sql, quotedName)
	case first == '[':
		return scanBracketed(sql)
	case isWordByte(first):
		return scanWord(sql)
	}
	return scanSymbol(sql)
}

// scanQuoted reads text in which the quote is escaped by doubling it.
func scanQuoted(sql string, quoting kind) token {
	quote := sql[:1]
	end := endOf(sql, 1, quote)
	for strings.HasPrefix(sql[end:], quote) {
		end = endOf(sql, end+1, quote)
	}
	inside := strings.TrimSuffix(sql[1:end], quote)
	unescaped := strings.ReplaceAll(inside, quote+quote, quote)
	return token{kind: quoting, end: end, text: Fold(unescaped)}
}

func scanBracketed(sql string) token {
	end := endOf(sql, 1, "]")
	inside := strings.TrimSuffix(sql[1:end], "]")
	return token{kind: quotedName, end: end, text: Fold(inside)}
}

func scanWord(sql string) token {
	end := 1
	for end < len(sql) && isWordByte(sql[end]) {
		end++
	}
	return token{kind: word, end: end, text: Fold(sql[:end])}
}

func scanSymbol(sql string) token {
	for _, long := range longSymbols {
		if strings.HasPrefix(sql, long) {
			return token{kind: symbol, end: len(long), text: long}
		}
	}
	return token{kind: symbol, end: 1, text: sql[:1]}
}

func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isLetter(b byte) bool { return ('a' <= b && b <= 'z') || ('A' <= b && b <= 'Z') }

// isWordByte reports whether a byte can be part of a bare name, as every non-ASCII one can.
func isWordByte(b byte) bool {
	const firstNonASCII = 0x80
	return isLetter(b) || isDigit(b) || b == '_' || b == '$' || b >= firstNonASCII
}
