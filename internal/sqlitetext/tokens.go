// Package sqlitetext answers questions about SQLite's SQL that SQLite itself does not: where an
// operand ends, what a definition names, and whether quoted text is compared with a column.
//
// It reads tokens and brackets, and has no grammar. SQLite judges whether the text is valid.
package sqlitetext

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/dialect"
)

// A role is what a token does in an expression.
type role uint8

const (
	separator role = iota // a keyword, an alias, a comma, or an operator that binds no tighter than LIKE
	operand               // a name or a literal
	operator              // one that binds tighter than LIKE
	opening               // a bracket, or CASE
	closing               // a bracket, or END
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
	mate       int    // of an opening or a closing; an opening that is never closed has the last token
}

// A Text is SQL, with its tokens.
type Text struct {
	sql    string
	tokens []token
}

// Fold lowers ASCII letters alone, as SQLite does to compare names.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// Read splits SQL into tokens.
func Read(sql string) Text {
	t := Text{sql: sql}
	for at := 0; at < len(sql); {
		if blank := blankLength(sql[at:]); blank > 0 {
			at += blank
			continue
		}
		next := scan(sql[at:])
		next.start = at
		next.end += at
		at = next.end
		t.tokens = append(t.tokens, next)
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

var (
	numeral      = regexp.MustCompile(`\A(?:0[xX]\w*|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][+-]?\d[\d_]*)?|[xX]'[^']*')`)
	longSymbols  = []string{"->>", "->", "||", "<<", ">>", "<=", ">=", "<>", "!=", "=="}
	kindOfQuotes = map[byte]kind{'\'': singleQuoted, '"': doubleQuoted, '`': quotedName}
)

// scan returns the token that starts sql.
func scan(sql string) token {
	first := sql[0]
	if first == '.' || isDigit(first) || strings.HasPrefix(sql[1:], "'") {
		if match := numeral.FindString(sql); match != "" {
			return token{kind: number, end: len(match)}
		}
	}
	switch {
	case first == '\'' || first == '"' || first == '`':
		quote := sql[:1]
		end := endOf(sql, 1, quote)
		for strings.HasPrefix(sql[end:], quote) {
			end = endOf(sql, end+1, quote)
		}
		inside := strings.TrimSuffix(sql[1:end], quote)
		return token{kind: kindOfQuotes[first], end: end, text: Fold(strings.ReplaceAll(inside, quote+quote, quote))}
	case first == '[':
		end := endOf(sql, 1, "]")
		return token{kind: quotedName, end: end, text: Fold(strings.TrimSuffix(sql[1:end], "]"))}
	case inWord(first):
		end := 1
		for end < len(sql) && inWord(sql[end]) {
			end++
		}
		return token{kind: word, end: end, text: Fold(sql[:end])}
	}
	for _, long := range longSymbols {
		if strings.HasPrefix(sql, long) {
			return token{end: len(long), text: long}
		}
	}
	return token{end: 1, text: sql[:1]}
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func inWord(b byte) bool {
	const firstNonASCII = 0x80
	return isDigit(b) || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || b == '_' || b == '$' || b >= firstNonASCII
}

var (
	// reserved words are never names. Other keywords, such as END and LIKE, are names wherever an operand is due.
	reserved = dialect.Words(`select distinct all from where group having order limit union intersect except values
		and or not is in between when then else on using join as escape isnull notnull`)
	tightSymbols = dialect.Words(`. || -> ->> * / % + - & | << >> ~ < <= > >=`)
	tightWords   = dialect.Words(`collate filter over`)
)

// assignRoles tells keywords from names by whether an operand has just ended, and pairs the brackets.
func (t Text) assignRoles() {
	var open []int
	afterOperand := false
	for i := range t.tokens {
		current := &t.tokens[i]
		inCase := len(open) > 0 && t.is(open[len(open)-1], "case")
		switch {
		case t.is(i, "(", "case"):
			current.role = opening
			current.mate = len(t.tokens) - 1
			open = append(open, i)
		case t.is(i, ")") && len(open) > 0, t.is(i, "end") && afterOperand && inCase:
			current.role = closing
			current.mate = open[len(open)-1]
			t.tokens[current.mate].mate = i
			open = open[:len(open)-1]
		case current.kind == symbol && tightSymbols[current.text], current.kind == word && afterOperand && tightWords[current.text]:
			current.role = operator
		case current.kind == symbol, current.kind == word && reserved[current.text], afterOperand:
			current.role = separator
		case t.is(i, "by") && t.is(i-1, "order", "group", "partition"):
			current.role = separator
		default:
			current.role = operand
		}
		if !t.is(i, "not") { // as in a NOT LIKE b
			afterOperand = current.role == operand || current.role == closing || t.is(i, "isnull", "notnull", "null")
		}
	}
}

// at returns a token, or an empty separator beyond either end.
func (t Text) at(i int) token {
	if i < 0 || i >= len(t.tokens) {
		return token{}
	}
	return t.tokens[i]
}

// is reports whether a token is one of some bare words or symbols.
func (t Text) is(i int, texts ...string) bool {
	found := t.at(i)
	return (found.kind == word || found.kind == symbol) && slices.Contains(texts, found.text)
}

// isKeyword is like is, but is false for a name that is spelt as a keyword.
func (t Text) isKeyword(i int, texts ...string) bool {
	return t.at(i).role == separator && t.is(i, texts...)
}

func (t Text) isName(i int) bool {
	found := t.at(i).kind
	return found == word || found == quotedName || found == doubleQuoted
}

// A span is the tokens from first up to end.
type span struct{ first, end int }

func (s span) length() int { return s.end - s.first }

// operandAfter returns the right operand of the comparison at a token.
func (t Text) operandAfter(i int) span {
	s := span{i + 1, i + 1}
	for {
		switch next := t.at(s.end); next.role {
		case opening:
			s.end = next.mate + 1
		case operand, operator:
			s.end++
		default:
			return s
		}
	}
}

// operandBefore returns the left operand of the comparison at a token, which may follow a NOT.
func (t Text) operandBefore(i int) span {
	if t.is(i-1, "not") {
		i--
	}
	s := span{i, i}
	for {
		switch previous := t.at(s.first - 1); previous.role {
		case closing:
			s.first = previous.mate
		case operand, operator:
			s.first--
		default:
			return s
		}
	}
}

// items returns what the commas separate in the brackets that open at a token.
func (t Text) items(open int) []span {
	if !t.is(open, "(") {
		return nil
	}
	var items []span
	first, end := open+1, t.tokens[open].mate
	for i := first; i < end; i++ {
		switch {
		case t.tokens[i].role == opening:
			i = t.tokens[i].mate
		case t.is(i, ","):
			items = append(items, span{first, i})
			first = i + 1
		}
	}
	return append(items, span{first, max(first, end)})
}
