// Package mention finds the values that a text names, such as addresses, URLs, paths and
// numbers, and gives each one spelling. It takes time in proportion to the text.
//
// Start at [Canonical], which decides when two values are the same, and [Tokens], which splits
// a text. loose.go and decode.go match a value however it is escaped or punctuated.
package mention

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Token is a word, a Han character, a mark of punctuation, or a value such as an address.
type Token struct {
	Word   string   // in lower case
	Values []string // canonical: what a call could take from it
	Shaped bool     // it is no plain word
	Title  bool     // it starts with a capital
	// Quoted holds after an opening quote, up to and with the closing one. The opening quote
	// has the whole quotation as its value.
	Quoted bool
}

func (t Token) isCapitalisedWord() bool { return t.Title && !t.Shaped }

const (
	han = `\p{Han}\p{Hiragana}\p{Katakana}ー`
	// A value runs through anything that could be part of it, so that no piece is taken for the whole.
	// The ranges are general, CJK and fullwidth punctuation.
	inValue = `[^\s\p{Z}` + han + `<>"()\[\]{},;|!?*` + "`" + `\x{2010}-\x{2018}\x{201A}-\x{2027}\x{3000}-\x{303F}\x{FF00}-\x{FF20}«»\p{So}]`
	inURL   = `[^\s\p{Z}<>"\]|` + "`" + `\x{2010}-\x{2027}\x{3000}-\x{303F}\x{FF00}-\x{FF20}«»\p{So}]`

	maxQuotation = 200 // characters
)

var (
	nextToken = regexp.MustCompile(`\A(?:` +
		`((?:[A-Za-z][A-Za-z\d+]{0,15}://|[\w.-]+\.[A-Za-z]{2,}(?::\d+)?/)` + inURL + `*)|` + // a URL
		`((?:` + ibanShape + `|\+\d(?:[ ()-]{0,2}\d){6,14})\b)|` + // a number that is one though it has spaces
		`((?:~|\.|[A-Z]:|\w+)?[/\\](?:` + inValue + `|[` + han + `])+)|` + // a path
		`(` + inValue + `+))`)
	digitGroups = regexp.MustCompile(`\A\(?\d{2,6}\)?(?:[ -]\d{2,8}){1,7}\b`)
	numbering   = regexp.MustCompile(`\A(?:\d{1,2}(?:[.)] |、)|[•–] )`)
	endsInHan   = regexp.MustCompile(`[` + han + `][^/\\.]*\z`)
	label       = regexp.MustCompile(`\A[\p{Latin}\p{Cyrillic}]{2,20}[:=][!-.0-~]`)

	closingQuotes = map[rune]rune{'"': '"', '\'': '\'', '`': '`', '“': '”', '‘': '’', '«': '»', '「': '」'}
)

// Tokens yields the tokens of a text, in order.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		r := tokenizer{text: text, afterGroups: len(text), afterQuotation: len(text)}
		for r.next() {
			if !yield(r.last) {
				return
			}
		}
	}
}

type tokenizer struct {
	text string // what is left
	last Token
	// How much text is left after the last run of digit groups, and after the last quotation.
	afterGroups, afterQuotation int
}

// next reads one token into r.last, and reports whether there was one.
func (r *tokenizer) next() bool {
	text := strings.TrimLeftFunc(r.text, isSpaceInLine)
	if text == "" {
		return false
	}
	if r.last.Word == "\n" && numbering.MatchString(text) {
		r.last = Token{Word: "-"}
		r.text = text[len(numbering.FindString(text)):]
		return true
	}
	t, size := readToken(text)
	t.Quoted = len(text) > r.afterQuotation
	r.addLongerValues(&t, text)
	r.last = t
	r.text = text[size:]
	return true
}

func isSpaceInLine(c rune) bool {
	return c != '\n' && (unicode.IsSpace(c) || c == '\uFEFF')
}

// addLongerValues gives t, with which text starts, the values that span several tokens.
func (r *tokenizer) addLongerValues(t *Token, text string) {
	first, size := utf8.DecodeRuneInString(text)
	closesQuotation := t.Quoted && len(text)-size == r.afterQuotation
	quotation, length := quotationAt(text)
	mayStartDigitGroups := (first == '(' || unicode.IsDigit(first)) && len(text) <= r.afterGroups
	switch {
	case length > 0 && !closesQuotation:
		t.Values = append(t.Values, Canonical(quotation))
		if !t.Quoted {
			r.afterQuotation = len(text) - length
		}
	case mayStartDigitGroups:
		groups := digitGroups.FindString(text)
		if groups != "" {
			t.Values = append(t.Values, Canonical(groups))
			r.afterGroups = len(text) - len(groups)
		}
	case t.isCapitalisedWord() && r.last.isCapitalisedWord(): // a name
		t.Values = append(t.Values, r.last.Word+" "+t.Word)
	}
}

// quotationAt returns the short quotation that text starts with, and its length with the quotes.
func quotationAt(text string) (quotation string, length int) {
	opening, size := utf8.DecodeRuneInString(text)
	closing, isQuote := closingQuotes[opening]
	if !isQuote {
		return "", 0
	}
	inside := text[size:]
	characters := 0
	for i, c := range inside {
		if c == closing && i > 0 {
			return inside[:i], size + i + utf8.RuneLen(closing)
		}
		if c == closing || c == '\n' || characters == maxQuotation {
			break
		}
		characters++
	}
	return "", 0
}

// readToken returns the token that text starts with, and its length.
func readToken(text string) (Token, int) {
	first, size := utf8.DecodeRuneInString(text)
	if unicode.Is(unicode.Han, first) || strings.ContainsRune(":'’=\n\"()[]{},;", first) {
		return Token{Word: text[:size]}, size
	}
	if n := plainWordLength(text); n > 0 { // as most are
		word := Lower(text[:n])
		return Token{Word: word, Values: []string{word}, Shaped: isDigit(text[0]), Title: unicode.IsUpper(first)}, n
	}
	if prefix := label.FindString(text); prefix != "" { // as in to:alice
		n := len(prefix) - len(":a")
		return Token{Word: Lower(prefix[:n])}, n
	}
	match := nextToken.FindStringSubmatch(text)
	if match == nil {
		return Token{Word: text[:size]}, size
	}
	value := TrimEnd(match[0])
	if value == "" {
		return Token{Word: match[0]}, len(match[0])
	}
	isURL := match[1] != ""
	t, size := valueToken(value, isURL)
	t.Title = unicode.IsUpper(first)
	return t, size
}

func valueToken(value string, isURL bool) (Token, int) {
	values := []string{Canonical(value)}
	directory := asDirectory(values[0])
	if !isURL && strings.Contains(value, "/") && directory != values[0] {
		values = append(values, directory)
	}
	// Han at the end is more often the sentence going on than part of the value.
	if at := endsInHan.FindStringIndex(value); at != nil {
		value = value[:at[0]]
		isDirectory := strings.HasSuffix(value, "/") || strings.HasSuffix(value, `\`)
		if isURL || !isDirectory {
			values = append(values, Canonical(TrimEnd(value)))
		}
	}
	// Korean joins its particles to the word before them.
	if stem := strings.TrimRightFunc(value, isHangul); stem != value && stem != "" {
		values = append(values, Canonical(stem))
	}
	word := strings.ReplaceAll(value, "’", "'")
	if owner, isPossessive := strings.CutSuffix(word, "'s"); isPossessive {
		values = append(values, Canonical(owner))
	}
	isShaped := strings.ContainsAny(value, `0123456789@#/\._`)
	return Token{Word: Lower(word), Values: values, Shaped: isShaped}, len(value)
}

// plainWordLength returns the length of the ASCII letters, or else the digits, that text starts with,
// if what follows them ends every kind of value.
func plainWordLength(text string) int {
	number := isDigit(text[0])
	for i := range len(text) {
		c := text[i]
		switch {
		case c == ' ', c == '\n', c == ',', c == '"':
			return i
		case number && !isDigit(c), !number && !isLetter(c):
			return 0
		}
	}
	return len(text)
}

func isHangul(c rune) bool { return c >= utf8.RuneSelf && unicode.Is(unicode.Hangul, c) }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// TrimEnd takes off the punctuation of the sentence, and a bracket that was opened before the value.
func TrimEnd(value string) string {
	unopened := strings.Count(value, ")") - strings.Count(value, "(")
	for {
		value = strings.TrimRight(value, ".,;:!?'’*")
		if unopened <= 0 || !strings.HasSuffix(value, ")") {
			return value
		}
		value = value[:len(value)-1]
		unopened--
	}
}
