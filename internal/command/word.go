package command

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// A word is one argument as the model wrote it.
type word struct {
	text string     // without its quotes
	glob []globPart // nil unless it has a wildcard outside quotes
}

// A globPart is what stands between the slashes of a glob.
type globPart struct {
	source  string // with its quoted characters escaped
	text    string
	matches func(name string) bool // nil unless it has a wildcard
}

var (
	escapedCharacter = regexp.MustCompile(`(?s)\\(.)`)

	// These find what bash would expand, in a word whose quoted characters are masked.
	braceExpansion = regexp.MustCompile(`(?s)\{.*(,|\.\.).*\}`)
	tildeExpansion = regexp.MustCompile(`(?s)\A(\w+\+?=(.*:)?)?~`)

	// Between double quotes, a backslash escapes only these.
	escapedInDoubleQuotes = regexp.MustCompile("\\\\([$`\"\\\\])")

	// Inside $'…', these are the escapes on which Go and bash agree, without NUL.
	onlyPlainEscapes = regexp.MustCompile(`\A(?:[^\\]|\\[abfnrtv\\']|\\x(?:0[1-9a-fA-F]|[1-7][0-9a-fA-F]))*\z`)
	plainEscape      = regexp.MustCompile(`\\(x..|.)`)
)

// wordOf removes a word's quotes, and refuses every expansion but a glob.
func wordOf(node *syntax.Word) (word, error) {
	source, err := patternOf(node)
	if err != nil {
		return word{}, err
	}
	masked := escapedCharacter.ReplaceAllString(source, "-")
	if braceExpansion.MatchString(masked) {
		return word{}, unsupported("brace expansion", "write each word out, or quote braces that are meant as text")
	}
	if tildeExpansion.MatchString(masked) {
		return word{}, unsupported("~", "give paths from the top folder")
	}
	result := word{text: unescape(source)}
	if hasWildcard(source) {
		result.glob = splitGlob(source)
	}
	return result, nil
}

// patternOf writes a word as a shell pattern, with backslashes in place of its quotes.
func patternOf(node *syntax.Word) (string, error) {
	var source strings.Builder
	for _, part := range node.Parts {
		unquoted, isUnquoted := part.(*syntax.Lit)
		if isUnquoted {
			source.WriteString(unquoted.Value)
			continue
		}
		text, err := unquote(part)
		if err != nil {
			return "", err
		}
		for _, c := range text {
			mayBeSpecial := c < utf8.RuneSelf && c != '/'
			if mayBeSpecial {
				source.WriteByte('\\')
			}
			source.WriteRune(c)
		}
	}
	return source.String(), nil
}

// unquote returns the text of '…', $'…' or "…". It refuses any other part of a word.
func unquote(part syntax.WordPart) (string, error) {
	switch quoted := part.(type) {
	case *syntax.SglQuoted:
		if quoted.Dollar {
			return decodeEscapes(quoted.Value)
		}
		return quoted.Value, nil
	case *syntax.DblQuoted:
		if quoted.Dollar { // $"…" asks for a translation
			return "", unsupportedExpansion()
		}
		return unquoteDouble(quoted)
	}
	return "", unsupportedExpansion()
}

func unquoteDouble(quoted *syntax.DblQuoted) (string, error) {
	var text strings.Builder
	for _, part := range quoted.Parts {
		literal, isLiteral := part.(*syntax.Lit)
		if !isLiteral {
			return "", unsupportedExpansion()
		}
		text.WriteString(literal.Value)
	}
	return escapedInDoubleQuotes.ReplaceAllString(text.String(), "$1"), nil
}

func unsupportedExpansion() error {
	return unsupported("expanding a variable, a command or an extended glob", "write the value out, or put the text in single quotes")
}

// decodeEscapes reads the inside of $'…'.
func decodeEscapes(text string) (string, error) {
	if !onlyPlainEscapes.MatchString(text) {
		return "", unsupported("that escape in $'…'", `use \t, \n, \r or \x1f`)
	}
	return plainEscape.ReplaceAllStringFunc(text, decodeEscape), nil
}

func decodeEscape(escape string) string {
	c, _, _, _ := strconv.UnquoteChar(escape, '\'') // onlyPlainEscapes has checked it
	return string(c)
}

func splitGlob(source string) []globPart {
	source = strings.ReplaceAll(source, `\/`, "/") // an escaped slash separates parts too
	var parts []globPart
	for partSource := range strings.SplitSeq(source, "/") {
		part := globPart{source: partSource, text: unescape(partSource)}
		if hasWildcard(partSource) {
			part.matches = matcher(partSource)
		}
		parts = append(parts, part)
	}
	return parts
}

func hasWildcard(source string) bool { return pattern.HasMeta(source, 0) }

func unescape(source string) string { return escapedCharacter.ReplaceAllString(source, "$1") }

// matcher returns the test for a shell pattern. A malformed one matches only itself.
func matcher(source string) func(name string) bool {
	compiled, err := compilePattern(source)
	if err != nil {
		literal := unescape(source)
		return func(name string) bool { return name == literal }
	}
	return compiled.MatchString
}

func compilePattern(source string) (*regexp.Regexp, error) {
	expression, err := pattern.Regexp(source, pattern.EntireString)
	if err != nil {
		return nil, err
	}
	return regexp.Compile(expression)
}
