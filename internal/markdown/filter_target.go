package markdown

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// maxParenDepth is the limit on the nesting of parentheses in a destination.
const maxParenDepth = 32

// A target is the destination of a link, an image or a definition, with its title.
type target struct {
	destination string // decoded
	isEmpty     bool   // not even <> is written
	title       string // as written, with its quotes and the space before it
	end         int    // where the input goes on
}

// inlineTarget reads (destination "title") at i.
func (w *window) inlineTarget(i int) (target, bool) {
	if w.at(i) != '(' {
		return target{}, false
	}
	t, ok := w.readTarget(i + 1)
	if !ok || w.at(t.end) != ')' {
		return target{}, false
	}
	t.end++
	return t, true
}

// readTarget reads a destination, its title and the white space around them, all on one line.
func (w *window) readTarget(i int) (target, bool) {
	start := w.skip(i, blanks)
	destination, destinationEnd, ok := w.readDestination(start)
	if !ok {
		return target{}, false
	}
	titleEnd, ok := w.titleEnd(destinationEnd)
	if !ok {
		return target{}, false
	}
	return target{
		destination: decode(destination),
		isEmpty:     destinationEnd == start,
		title:       w.text[destinationEnd:titleEnd],
		end:         w.skip(titleEnd, blanks),
	}, true
}

// readDestination reads a destination in angle brackets, or a bare one, which ends at white
// space or at a parenthesis that it did not open.
func (w *window) readDestination(start int) (destination string, end int, ok bool) {
	if w.at(start) == '<' {
		closer := w.untilUnescaped(start+1, "<>")
		if w.at(closer) != '>' {
			return "", 0, false
		}
		return w.text[start+1 : closer], closer + 1, true
	}

	depth := 0
	for i := start; depth <= maxParenDepth; i++ {
		i = w.untilUnescaped(i, "() \t")
		c := w.at(i)
		switch {
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		default:
			return w.text[start:i], i, true
		}
	}
	return "", 0, false
}

// titleEnd returns the end of the title after the destination that ends at i, or i if there is
// none. It reports false for a title that is not closed.
func (w *window) titleEnd(i int) (int, bool) {
	start := w.skip(i, blanks)
	if start == i || !oneOf(w.at(start), `"'(`) {
		return i, true
	}
	closer := w.text[start : start+1]
	stops := closer
	if closer == "(" {
		closer = ")"
		stops = "()"
	}
	end := w.untilUnescaped(start+1, stops)
	return end + 1, w.at(end) == closer[0]
}

var (
	// plainTitle matches a quoted title with no markup in it. \x60 is a backtick.
	plainTitle = regexp.MustCompile(`\A +("[^"\\<>|\x60\[\]&]*"|'[^'\\<>|\x60\[\]&]*')\z`)
	// originPrefix matches what a URL's path follows.
	originPrefix = regexp.MustCompile(`\A(?:[A-Za-z]+://[^/?#]*)?`)
	// innerLink matches where a renderer could start a second link inside a URL.
	innerLink = regexp.MustCompile(`(?i)//|www\.` +
		`|@[^/.]*\.` + // an email address
		`|\.(?:[a-z]{2}|` + strings.Join(genericTLDs, "|") + `)\b` + // a top-level domain
		`|\.[^ -~]`) // or one beyond ASCII
	// simpleParens matches a URL whose parentheses all pair up, one level deep.
	simpleParens = regexp.MustCompile(`\A[^()]*(?:\([^()]*\)[^()]*)*\z`)
)

var innerLinkEscaper = strings.NewReplacer("//", "/%2F", "@", "%40", ".", "%2E")

// spell returns the target as markdown, with a listed URL for its destination. Unless it is
// certain to be read as a target, the result is also safe to read as text. A title that would
// not be safe is dropped.
func (t target) spell(listed string, certain bool) string {
	url := encodeURL(listed)
	if !certain && !simpleURL.MatchString(url) {
		url = escapeInnerLinks(url)
	}
	titleMayHoldLink := strings.ContainsAny(t.title, "./@")
	if plainTitle.MatchString(t.title) && (certain || !titleMayHoldLink) {
		return url + t.title
	}
	return url
}

func escapeInnerLinks(url string) string {
	origin := originPrefix.FindString(url)
	rest := url[len(origin):]
	return origin + innerLink.ReplaceAllStringFunc(rest, innerLinkEscaper.Replace)
}

// encodeURL spells a URL so that every renderer reads it whole, and decodes nothing in it.
func encodeURL(url string) string {
	markup := "<>`\\\"|[]"
	if !simpleParens.MatchString(url) {
		markup += "()"
	}
	if entity.MatchString(url) {
		markup += ";"
	}
	originEnd := len(originPrefix.FindString(url)) // within it, [ ] hold an IPv6 address

	var encoded strings.Builder
	for i, r := range url {
		isMarkup := i >= originEnd && strings.ContainsRune(markup, r)
		if isMarkup || unicode.IsSpace(r) || !unicode.IsPrint(r) {
			encoded.WriteString(percentEncode(r))
		} else {
			encoded.WriteRune(r)
		}
	}
	return encoded.String()
}

func percentEncode(r rune) string {
	var encoded []byte
	for _, b := range []byte(string(r)) {
		encoded = fmt.Appendf(encoded, "%%%02X", b)
	}
	return string(encoded)
}
