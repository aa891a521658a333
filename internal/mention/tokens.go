// Package mention finds the values that a text names, such as addresses, URLs, paths and
// numbers, and gives each one spelling. It takes time in proportion to the text.
//
// Start at [Canonical], which decides when two values are the same, and [Tokens], which splits
// a text where extent.go says that each value ends. loose.go and decode.go match a value however
// it is escaped or punctuated.
package mention

import (
	"regexp"
	"slices"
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

func (t *Token) isCapitalisedWord() bool { return t.Title && !t.Shaped }

const maxQuotation = 200 // characters

var numbering = regexp.MustCompile(`\A(?:\d{1,2}(?:[.)] |、)|[•–] )`)

// Tokens returns the tokens of a text, in order.
func Tokens(text string) []Token {
	const usualTokenBytes, mostExpected = 4, 8192
	expected := min(len(text)/usualTokenBytes+1, mostExpected)
	tokens := make([]Token, 0, expected)
	values := make([]string, 0, expected) // those of all the tokens
	r := newTokenizer(text)
	for r.next() {
		t := r.last
		if t.Values != nil {
			start := len(values)
			values = append(values, t.Values...)
			t.Values = slices.Clip(values[start:])
		}
		tokens = append(tokens, t)
	}
	return tokens
}

type tokenizer struct {
	text string // what is left
	// lower is the whole text with its ASCII in lower case, from which plain words are cut.
	lower string
	// whole is the canonical form of the whole text, if that is known.
	whole string
	last  Token
	// values is an empty list, whose room each token's Values take in turn.
	values []string
	// How much text is left after the last run of digit groups, and after the last quotation.
	afterGroups, afterQuotation int
}

func newTokenizer(text string) tokenizer {
	const usualValues = 2
	return tokenizer{
		text:           text,
		lower:          lowerASCII(text),
		values:         make([]string, 0, usualValues),
		afterGroups:    len(text),
		afterQuotation: len(text),
	}
}

// next reads one token into r.last, and reports whether there was one.
func (r *tokenizer) next() bool {
	text := r.text[spaceInLine.span(r.text):]
	if text == "" {
		return false
	}
	if r.last.Word == "\n" {
		if n := numberingLength(text); n > 0 {
			r.last = Token{Word: "-"}
			r.text = text[n:]
			return true
		}
	}
	var firstName string
	if r.last.isCapitalisedWord() {
		firstName = r.last.Word
	}
	size := plainWordLength(text)
	if size > 0 { // as most are
		start := len(r.lower) - len(text)
		word := r.lower[start : start+size]
		r.last = Token{Word: word, Values: append(r.values, word), Shaped: isDigit(text[0]), Title: isCapital(text[0])}
	} else {
		r.last, size = r.readToken(text)
	}
	r.last.Quoted = len(text) > r.afterQuotation
	r.addLongerValues(text, firstName)
	r.text = text[size:]
	return true
}

// skipHan passes over the Han characters that come next, which have no values.
func (r *tokenizer) skipHan() {
	if n := commonHan.span(r.text); n > 0 {
		r.last = Token{}
		r.text = r.text[n:]
	}
}

// numberingLength returns the length of the number or the bullet that a line starts with, or 0.
func numberingLength(line string) int {
	first, _ := utf8.DecodeRuneInString(line)
	if !isDigit(first) && first != '•' && first != '–' {
		return 0
	}
	const longest = len("10、")
	return len(numbering.FindString(head(line, longest)))
}

var spaceInLine = charsetOf(func(c rune) bool {
	return c != '\n' && (unicode.IsSpace(c) || c == '\uFEFF')
})

// addLongerValues gives the last token, with which text starts, the values that span several
// tokens. firstName is the word before it, if that is capitalised.
func (r *tokenizer) addLongerValues(text, firstName string) {
	t := &r.last
	first, size := utf8.DecodeRuneInString(text)
	_, isQuote := closingQuote(first)
	closesQuotation := t.Quoted && len(text)-size == r.afterQuotation
	mayStartDigitGroups := (first == '(' || isDigit(first)) && len(text) <= r.afterGroups
	switch {
	case isQuote && !closesQuotation:
		r.addQuotation(text)
	case mayStartDigitGroups:
		groups := digitGroupsAt(text)
		if groups != "" {
			t.Values = append(t.Values, r.canonical(groups))
			r.afterGroups = len(text) - len(groups)
		}
	case firstName != "" && t.isCapitalisedWord():
		t.Values = append(t.Values, firstName+" "+t.Word)
	}
}

// addQuotation gives the last token the quotation that it opens, if there is one.
func (r *tokenizer) addQuotation(text string) {
	quotation, length := quotationAt(text)
	if length == 0 {
		return
	}
	r.last.Values = append(r.last.Values, Canonical(quotation))
	if !r.last.Quoted {
		r.afterQuotation = len(text) - length
	}
}

// quotationAt returns the short quotation that text starts with, and its length with the quotes.
func quotationAt(text string) (quotation string, length int) {
	opening, size := utf8.DecodeRuneInString(text)
	closing, isQuote := closingQuote(opening)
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

func closingQuote(opening rune) (closing rune, isQuote bool) {
	switch opening {
	case '"', '\'', '`':
		return opening, true
	case '“':
		return '”', true
	case '‘':
		return '’', true
	case '«':
		return '»', true
	case '「':
		return '」', true
	}
	return 0, false
}

// readToken returns the token that text starts with, and its length.
func (r *tokenizer) readToken(text string) (Token, int) {
	first, size := utf8.DecodeRuneInString(text)
	if standsAlone(first) {
		return Token{Word: text[:size]}, size
	}
	if n := labelLength(text); n > 0 {
		return Token{Word: Lower(text[:n])}, n
	}
	untrimmed, isURL := valueAt(text)
	if untrimmed == "" {
		return Token{Word: text[:size]}, size
	}
	value := TrimEnd(untrimmed)
	if value == "" {
		return Token{Word: untrimmed}, len(untrimmed)
	}
	t, size := r.valueToken(value, isURL)
	t.Title = unicode.IsUpper(first)
	return t, size
}

// standsAlone reports whether a token that starts with c ends with it.
func standsAlone(c rune) bool {
	switch c {
	case ':', '\'', '’', '=':
		return true
	}
	return isHan(c) || !inValue.has(c) && !inLabel.has(c)
}

// canonical is [Canonical] for a stretch of the text, which in a field of JSON is often all of it.
func (r *tokenizer) canonical(value string) string {
	if r.whole != "" && len(value) == len(r.lower) {
		return r.whole
	}
	return Canonical(value)
}

func (r *tokenizer) valueToken(value string, isURL bool) (Token, int) {
	canonical := r.canonical(value)
	values := r.values
	values = append(values, canonical)
	if !isURL && strings.Contains(value, "/") {
		if directory := asDirectory(canonical); directory != canonical {
			values = append(values, directory)
		}
	}
	word := value
	if !IsASCII(value) {
		value, values = withoutEnding(value, isURL, values)
		word = strings.ReplaceAll(value, "’", "'")
	}
	if owner, isPossessive := strings.CutSuffix(word, "'s"); isPossessive {
		values = append(values, Canonical(owner))
	}
	isShaped := shapeless.span(value) < len(value)
	return Token{Word: Lower(word), Values: values, Shaped: isShaped}, len(value)
}

var shapeless = charsetOf(func(c rune) bool { return !strings.ContainsRune(`0123456789@#/\._`, c) })

// withoutEnding returns a value without the Chinese or Japanese that follows it. It appends what
// is left of the value without such an ending, or a Korean one.
func withoutEnding(value string, isURL bool, values []string) (string, []string) {
	// Han at the end is more often the sentence going on than part of the value.
	if at := finalHanIndex(value); at >= 0 {
		value = value[:at]
		isDirectory := strings.HasSuffix(value, "/") || strings.HasSuffix(value, `\`)
		if isURL || !isDirectory {
			values = append(values, Canonical(TrimEnd(value)))
		}
	}
	// Korean joins its particles to the word before them.
	if stem := strings.TrimRightFunc(value, isHangul); stem != value && stem != "" {
		values = append(values, Canonical(stem))
	}
	return value, values
}

// finalHanIndex returns where the first Han or kana is after a value's last slash or dot, or -1.
func finalHanIndex(value string) int {
	found := -1
	for i, c := range value {
		switch {
		case c == '/', c == '\\', c == '.':
			found = -1
		case found < 0 && isHanOrKana(c):
			found = i
		}
	}
	return found
}

// plainWordLength returns the length of the ASCII letters, or else the digits, that text starts with,
// if what follows them ends every kind of value.
func plainWordLength(text string) int {
	kind := asciiLetters
	if isDigit(text[0]) {
		kind = inNumber
	}
	n := kind.span(text)
	if n == 0 || !endsEveryValue(text[n:]) {
		return 0
	}
	return n
}

// endsEveryValue reports whether a word that is followed by rest can be no part of a longer value.
func endsEveryValue(rest string) bool {
	switch {
	case rest == "":
		return true
	case rest[0] == '.', rest[0] == ':':
		return len(rest) == 1 || rest[1] == ' ' || rest[1] == '\n'
	}
	return rest[0] < utf8.RuneSelf && !inValue.ascii[rest[0]]
}

// TrimEnd takes off the punctuation of the sentence, and a bracket that was opened before the value.
func TrimEnd(value string) string {
	unopened := strings.Count(value, ")") - strings.Count(value, "(")
	for {
		value = strings.TrimRightFunc(value, isSentenceMark)
		if unopened <= 0 || !strings.HasSuffix(value, ")") {
			return value
		}
		value = value[:len(value)-1]
		unopened--
	}
}

func isSentenceMark(c rune) bool {
	switch c {
	case '.', ',', ';', ':', '!', '?', '\'', '’', '*':
		return true
	}
	return false
}
