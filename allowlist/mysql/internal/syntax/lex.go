package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const symbols = "(),.;+-*/%<>=!&|^~"

// Lex splits one statement into tokens, without the semicolons that end it. It accepts only text that
// the parser, MySQL and MariaDB all split in this same way. Its error is a rejection.
func Lex(query string) (Tokens, error) { return lex(query, nil) }

// lex appends to a buffer, which is empty.
func lex(query string, tokens Tokens) (Tokens, error) {
	ended := false
	for at := 0; at < len(query); {
		if isSpace(query[at]) {
			at++
			continue
		}
		kind, length, err := scan(query[at:], tokens, at)
		if err != nil {
			return nil, err
		}
		token := Token{Kind: kind, Start: at, End: at + length, Text: query[at : at+length]}
		at = token.End

		switch {
		case kind == None:
		case token.Text == ";":
			ended = true
		case ended:
			return nil, dialect.NotOneQuery()
		default:
			tokens = append(tokens, token)
		}
	}
	if len(tokens) == 0 {
		return nil, dialect.NotOneQuery()
	}
	return tokens, checkNeighbours(tokens)
}

// scan returns the kind and the length of the token that starts rest, which is at an offset in
// the query. A comment has the kind None.
func scan(rest string, before Tokens, offset int) (kind Kind, length int, err error) {
	c := rest[0]
	switch {
	case isWordByte(c) && followsWordAndDot(before, offset):
		length, err = scanWord(rest)
		return Word, length, err
	case isDigit(c):
		return scanNumberOrWord(rest)
	case hasStringPrefix(rest):
		length, err = scanPrefixedString(rest)
		return String, length, err
	case isWordByte(c):
		length, err = scanWord(rest)
		return Word, length, err
	case c == '\'' || c == '"':
		length, err = scanQuoted(rest)
		return String, length, err
	case c == '`':
		length, err = scanQuoted(rest)
		return QuotedName, length, err
	case c == '.' && isDigit(byteAt(rest, 1)) && !followsName(before, offset):
		return scanNumberOrWord(rest)
	case c == '#' || startsDashComment(rest):
		return None, lineLength(rest), nil
	case c == '/' && byteAt(rest, 1) == '*':
		length, err = scanBlockComment(rest)
		return None, length, err
	case strings.IndexByte(symbols, c) >= 0:
		return Symbol, 1, nil
	}
	return None, 0, strayCharacter(rune(c))
}

// followsName reports whether a name ends right at an offset.
func followsName(before Tokens, offset int) bool {
	last := before.At(len(before) - 1)
	return last.End == offset && last.IsName()
}

// followsWordAndDot reports whether an offset is right after "word.", where even digits are a name.
func followsWordAndDot(before Tokens, offset int) bool {
	n := len(before)
	if n < 2 || before[n-1].End != offset || before[n-1].Text != "." {
		return false
	}
	return before[n-2].Kind == Word && before[n-2].Touches(before[n-1])
}

// startsDashComment reports whether rest starts with two dashes and a space. 1--1 is a subtraction.
// The servers also take a control character for the space, which is refused as a stray one.
func startsDashComment(rest string) bool {
	return strings.HasPrefix(rest, "--") && (len(rest) == 2 || isSpace(rest[2]))
}

// lineLength counts up to a line feed. A carriage return alone does not end a comment.
func lineLength(rest string) int {
	line, _, _ := strings.Cut(rest, "\n")
	return len(line)
}

// activeComments start the comments that MySQL, MariaDB or the parser reads as part of the query.
var activeComments = []string{"/*!", "/*M!", "/*m!", "/*T!", "/*+"}

func scanBlockComment(rest string) (int, error) {
	for _, start := range activeComments {
		if strings.HasPrefix(rest, start) {
			return 0, refuse.New(sinksafe.CodeUnsupported, "the query cannot have executable comments or optimizer hints; remove the comment that starts with %s", start)
		}
	}
	body, _, isClosed := strings.Cut(rest[len("/*"):], "*/")
	if !isClosed {
		return 0, dialect.MySQL.BadSyntax("a comment is not closed")
	}
	return len("/*") + len(body) + len("*/"), nil
}

// scanQuoted measures a string or a quoted name. Either may double its quote, and a string may escape it.
func scanQuoted(rest string) (int, error) {
	quote := rest[0]
	for i := 1; i < len(rest); i++ {
		switch {
		case rest[i] == '\\' && quote != '`':
			i++
		case rest[i] != quote:
		case byteAt(rest, i+1) == quote:
			i++
		default:
			return i + 1, nil
		}
	}
	return 0, dialect.MySQL.BadSyntax("the quote " + string(quote) + " is not closed")
}

func hasStringPrefix(rest string) bool {
	return byteAt(rest, 1) == '\'' && strings.IndexByte("xXbBnN", rest[0]) >= 0
}

// scanPrefixedString measures N'text', x'ff' or b'01'. The last two have no escapes.
func scanPrefixedString(rest string) (int, error) {
	prefix := lowerASCII(rest[0])
	if prefix == 'n' {
		length, err := scanQuoted(rest[1:])
		return 1 + length, err
	}
	end := skip(rest, len("x'"), digitsOf(prefix))
	if byteAt(rest, end) != '\'' {
		return 0, dialect.MySQL.BadSyntax("x'' takes only hexadecimal digits, and b'' only 0 and 1")
	}
	return end + 1, nil
}

func scanWord(rest string) (int, error) {
	end := 0
	isASCII := true
	for end < len(rest) && isWordByte(rest[end]) {
		isASCII = isASCII && rest[end] < utf8.RuneSelf
		end++
	}
	word := rest[:end]

	startsDollarQuote := rest[0] == '$' // to MySQL since 8.1
	if startsDollarQuote || hasStringPrefix(rest) {
		return 0, ambiguous(word)
	}
	if !isASCII {
		return end, checkLetters(word)
	}
	return end, nil
}

// checkLetters refuses what looks like a space or a quote, but would be read as part of a name.
func checkLetters(word string) error {
	for _, r := range word {
		if unicode.In(r, unicode.White_Space, unicode.Quotation_Mark, unicode.Cc) {
			return strayCharacter(r)
		}
	}
	return nil
}

func strayCharacter(r rune) error {
	switch r {
	case '?':
		return dialect.Parameters()
	case '@':
		return refuse.New(sinksafe.CodeUnsupported, "the query cannot use variables; use a subquery, WITH or a window function")
	}
	return refuse.New(sinksafe.CodeSyntax, "the query is not valid %s: it has %#U outside a string; use plain spaces, 'text' and `names`", dialect.MySQL, r)
}

// ambiguous refuses text that the readers would split in different ways.
func ambiguous(text string) error {
	return refuse.New(sinksafe.CodeSyntax,
		"%s can be read in more than one way; put a name in backticks, a space after a number, and no space around a dot", refuse.Quote(text))
}

// byteAt returns zero past the end.
func byteAt(text string, i int) byte {
	if i >= len(text) {
		return 0
	}
	return text[i]
}

// skip returns the offset of the first byte, from start on, that is not of a class.
func skip(text string, start int, isOfClass func(byte) bool) int {
	end := start
	for end < len(text) && isOfClass(text[end]) {
		end++
	}
	return end
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool { return wordBytes[c] }

// wordBytes is a table, since the lexer asks of nearly every byte of a query.
var wordBytes = func() (table [256]bool) {
	for i := range table {
		c := byte(i)
		isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		table[c] = isLetter || isDigit(c) || c == '_' || c == '$' || c >= utf8.RuneSelf
	}
	return table
}()
