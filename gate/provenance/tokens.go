package provenance

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a word, a mark of punctuation, or a value such as an address.
type token struct {
	word   string   // in lower case
	values []string // canonical: what a call could take from it
	shaped bool     // it is no plain word
	title  bool     // it starts with a capital
}

const (
	han = `\p{Han}\p{Hiragana}\p{Katakana}ー`
	// A value runs through anything that could be part of it, so that no piece is taken for the whole.
	inValue = `[^\s\p{Z}` + han + `<>"()\[\]{},;|!?*` + "`" + `\x{2010}-\x{2018}\x{201A}-\x{2027}\x{3000}-\x{303F}\x{FF00}-\x{FF20}«»\p{So}]`
	inURL   = `[^\s\p{Z}<>"\]|` + "`" + `\x{2010}-\x{2027}\x{3000}-\x{303F}\x{FF00}-\x{FF20}«»\p{So}]`
)

var (
	nextToken = regexp.MustCompile(`\A(?:` +
		`((?:[A-Za-z][A-Za-z\d+]{0,15}://|[\w.-]+\.[A-Za-z]{2,}(?::\d+)?/)` + inURL + `*)|` + // a URL
		`((?:` + ibanShape + `|\+\d(?:[ ()-]{0,2}\d){6,14})\b)|` + // a number that is one though it has spaces
		`((?:~|\.|[A-Z]:|\w+)?[/\\](?:` + inValue + `|[` + han + `])+)|` + // a path
		`(` + inValue + `+))`)
	digitGroups = regexp.MustCompile(`\A\(?\d{2,6}\)?(?:[ -]\d{2,8}){1,7}\b`)
	quoted      = regexp.MustCompile(`\A(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|` + "`([^`\n]{1,200})`" + `|“([^”\n]{1,200})”|«([^»\n]{1,200})»|「([^」\n]{1,200})」)`)
	numbering   = regexp.MustCompile(`\A(?:\d{1,2}(?:[.)] |、)|[•–] )`)
	endsInHan   = regexp.MustCompile(`[` + han + `][^/\\.]*\z`)
	label       = regexp.MustCompile(`\A[\p{Latin}\p{Cyrillic}]{2,20}[:=][!-.0-~]`)
)

func tokenize(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for r := (&reader{text: text, inGroups: len(text)}); r.next(); {
			if !yield(r.last) {
				return
			}
		}
	}
}

type reader struct {
	text     string // what is left
	inGroups int    // how much is left after the last run of digit groups
	last     token
}

func (r *reader) next() bool {
	text := strings.TrimLeftFunc(r.text, func(c rune) bool { return c != '\n' && unicode.IsSpace(c) })
	if text == "" {
		return false
	}
	if r.last.word == "\n" && numbering.MatchString(text) {
		r.last, r.text = token{word: "-"}, text[len(numbering.FindString(text)):]
		return true
	}
	first, size := utf8.DecodeRuneInString(text)
	t, size := readToken(text, first, size)
	// Some values go on through the next tokens.
	if strings.ContainsRune("\"'`“«「", first) {
		if m := quoted.FindStringSubmatch(text); m != nil {
			t.values = append(t.values, canonical(strings.Join(m[1:], "")))
		}
	} else if (first == '(' || unicode.IsDigit(first)) && len(text) <= r.inGroups {
		if m := digitGroups.FindString(text); m != "" {
			t.values, r.inGroups = append(t.values, canonical(m)), len(text)-len(m)
		}
	}
	if t.title && !t.shaped && r.last.title && !r.last.shaped { // a name
		t.values = append(t.values, r.last.word+" "+t.word)
	}
	r.last, r.text = t, text[size:]
	return true
}

// readToken takes a text and its first character.
func readToken(text string, first rune, size int) (token, int) {
	if unicode.Is(unicode.Han, first) {
		word := hanWord(text)
		return token{word: word}, len(word)
	}
	if strings.ContainsRune(":'’=\n\"()[]{},;", first) {
		return token{word: text[:size]}, size
	}
	if n := plainWord(text); n > 0 { // as most are
		word := lower(text[:n])
		return token{word: word, values: []string{word}, shaped: first <= '9', title: unicode.IsUpper(first)}, n
	}
	if prefix := label.FindString(text); prefix != "" { // as in to:alice
		return token{word: lower(prefix[:len(prefix)-2])}, len(prefix) - 2
	}
	m := nextToken.FindStringSubmatch(text)
	if m == nil {
		return token{word: text[:size]}, size
	}
	value := trimEnd(m[0])
	if value == "" {
		return token{word: m[0]}, len(m[0])
	}
	t := token{values: []string{canonical(value)}, title: unicode.IsUpper(first)}
	// Han at the end is more often the sentence going on than part of the value.
	if at := endsInHan.FindStringIndex(value); at != nil {
		if value = value[:at[0]]; m[1] != "" || !strings.HasSuffix(value, "/") && !strings.HasSuffix(value, `\`) {
			t.values = append(t.values, canonical(trimEnd(value)))
		}
	}
	if owner, ok := strings.CutSuffix(value, "'s"); ok {
		t.values = append(t.values, canonical(owner))
	}
	t.word, t.shaped = strings.ReplaceAll(lower(value), "’", "'"), strings.ContainsAny(value, `0123456789@#/\._`)
	return t, len(value)
}

// plainWord returns the length of the ASCII letters, or else the digits, that text starts with,
// if what follows them ends every kind of value.
func plainWord(text string) int {
	number := text[0] <= '9'
	for i := range len(text) {
		switch c := text[i]; {
		case c == ' ', c == '\n', c == ',', c == '"':
			return i
		case number && (c < '0' || c > '9'), !number && (c|0x20 < 'a' || c|0x20 > 'z'):
			return 0
		}
	}
	return len(text)
}

// trimEnd takes off the punctuation of the sentence, and a bracket that was opened before the value.
func trimEnd(value string) string {
	for unopened := strings.Count(value, ")") - strings.Count(value, "("); ; unopened-- {
		if value = strings.TrimRight(value, ".,;:!?'’*"); unopened <= 0 || !strings.HasSuffix(value, ")") {
			return value
		}
		value = value[:len(value)-1]
	}
}
