package shline

import (
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// A Word is one argument, without its quotes.
type Word struct {
	Text string
	Glob []Part // nil unless it has a wildcard outside quotes
}

// A Part is what stands between the slashes of a glob.
type Part struct {
	Source string // with its quoted characters escaped
	Text   string
	Match  func(name string) bool // nil unless it has a wildcard
}

var (
	// These match a word whose quoted characters are escaped, once those are masked.
	escaped = regexp.MustCompile(`(?s)\\(.)`)
	braces  = regexp.MustCompile(`(?s)\{.*(,|\.\.).*\}`)
	tilde   = regexp.MustCompile(`(?s)\A(\w+\+?=(.*:)?)?~`)

	escapedInQuotes = regexp.MustCompile("\\\\([$`\"\\\\])")
	plainEscapes    = regexp.MustCompile(`\A(?:[^\\]|\\[abfnrtv\\']|\\x(?:0[1-9a-fA-F]|[1-7][0-9a-fA-F]))*\z`)
)

func readWord(w *syntax.Word) (Word, error) {
	var b strings.Builder // the word as a pattern
	for _, part := range w.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			b.WriteString(lit.Value)
			continue
		}
		text, err := unquote(part)
		if err != nil {
			return Word{}, err
		}
		for _, c := range text {
			if c != '/' && c < 0x80 {
				b.WriteByte('\\')
			}
			b.WriteRune(c)
		}
	}
	source := b.String()
	word, bare := Word{Text: unescape(source)}, escaped.ReplaceAllString(source, "-")
	switch {
	case braces.MatchString(bare):
		return Word{}, unsupported("brace expansion", "write each word out, or quote braces that are meant as text")
	case tilde.MatchString(bare):
		return Word{}, unsupported("~", "give paths from the top folder")
	case !pattern.HasMeta(source, 0):
		return word, nil
	}
	for text := range strings.SplitSeq(strings.ReplaceAll(source, `\/`, "/"), "/") {
		part := Part{Source: text, Text: unescape(text)}
		if pattern.HasMeta(text, 0) {
			part.Match = Matcher(text)
		}
		word.Glob = append(word.Glob, part)
	}
	return word, nil
}

func unescape(s string) string { return escaped.ReplaceAllString(s, "$1") }

func unquote(part syntax.WordPart) (string, error) {
	switch q := part.(type) {
	case *syntax.SglQuoted:
		if !q.Dollar {
			return q.Value, nil
		}
		return unquoteEscapes(q.Value)
	case *syntax.DblQuoted:
		var text strings.Builder
		for _, inner := range q.Parts {
			lit, ok := inner.(*syntax.Lit)
			if !ok {
				return "", errExpansion()
			}
			text.WriteString(lit.Value)
		}
		if !q.Dollar {
			return escapedInQuotes.ReplaceAllString(text.String(), "$1"), nil
		}
	}
	return "", errExpansion()
}

func errExpansion() error {
	return unsupported("expanding a variable, a command or an extended glob", "write the value out, or put the text in single quotes")
}

// unquoteEscapes reads the inside of $'…', where Go and bash agree on the escapes.
func unquoteEscapes(s string) (string, error) {
	if !plainEscapes.MatchString(s) {
		return "", unsupported("that escape in $'…'", `use \t, \n, \r or \x1f`)
	}
	return knownEscape.ReplaceAllStringFunc(s, func(escape string) string {
		c, _, _, _ := strconv.UnquoteChar(escape, '\'')
		return string(c)
	}), nil
}

var knownEscape = regexp.MustCompile(`\\(x..|.)`)

// Matcher returns the test for a shell pattern. A malformed one matches only itself.
func Matcher(glob string) func(name string) bool {
	if source, err := pattern.Regexp(glob, pattern.EntireString); err == nil {
		if re, err := regexp.Compile(source); err == nil {
			return re.MatchString
		}
	}
	return func(name string) bool { return name == unescape(glob) }
}
