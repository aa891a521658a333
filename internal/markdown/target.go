package markdown

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// A target is a destination with its title.
type target struct {
	raw, destination string // as written, and decoded
	title            string // with the space before it and its quotes
	end              int
}

// inlineTarget reads (destination "title") at i.
func (f *filter) inlineTarget(i int) (t target, ok bool) {
	if f.at(i) != '(' {
		return t, false
	}
	t, ok = f.target(i + 1)
	ok = ok && f.at(t.end) == ')'
	t.end++
	return t, ok
}

// target reads up to the end of the white space after it, all on one line.
func (f *filter) target(i int) (t target, ok bool) {
	i = f.skip(i, " \t")
	if f.at(i) == '<' {
		if t.end = f.untilUnescaped(i+1, "<>"); f.at(t.end) != '>' {
			return t, false
		}
		t.end++
		t.destination = decode(f.text[i+1 : t.end-1])
	} else {
		t.end = f.untilUnescaped(i, "() \t")
		for open := 0; f.at(t.end) == '(' || f.at(t.end) == ')' && open > 0; t.end = f.untilUnescaped(t.end+1, "() \t") {
			if open--; f.at(t.end) == '(' {
				open += 2
			}
			if open > 32 {
				return t, false
			}
		}
		t.destination = decode(f.text[i:t.end])
	}
	t.raw = f.text[i:t.end]

	if start := f.skip(t.end, " \t"); start > t.end && oneOf(f.at(start), `"'(`) {
		closer := strings.Replace(string(f.at(start)), "(", ")", 1)
		end := f.untilUnescaped(start+1, closer)
		if f.at(end) != closer[0] {
			return t, false
		}
		t.title, t.end = f.text[t.end:end+1], end+1
	}
	t.end = f.skip(t.end, " \t")
	return t, true
}

func (f *filter) untilUnescaped(i int, set string) int {
	for i = f.until(i, set+`\`); f.at(i) == '\\'; i = f.until(i, set+`\`) {
		if i++; isPunct(f.at(i)) {
			i++
		}
	}
	return i
}

var (
	plainTitle = regexp.MustCompile(`\A +("[^"\\<>|\x60\[\]&]*"|'[^'\\<>|\x60\[\]&]*')\z`)
	inertTitle = regexp.MustCompile(`\A[^./@]*\z`)
	// origin matches what a URL's path follows.
	origin = regexp.MustCompile(`\A(?:[A-Za-z]+://[^/?#]*)?`)
	// innerLink matches where a renderer could start a second link inside a URL.
	innerLink = regexp.MustCompile(`(?i)//|@[^/.]*\.|www\.|\.(?:[a-z]{2}|` + strings.Join(topLevelDomains, "|") + `)\b|\.[^ -~]`)
)

var innerLinkEscaper = strings.NewReplacer("//", "/%2F", "@", "%40", ".", "%2E")

// written returns the target with a listed URL. Unless it is certain to be read as a
// target, it must also be safe to read as text.
func (t target) written(listed string, certain bool) string {
	url := encode(listed)
	if !certain && !simpleURL.MatchString(url) {
		site := origin.FindString(url)
		url = site + innerLink.ReplaceAllStringFunc(url[len(site):], innerLinkEscaper.Replace)
	}
	if plainTitle.MatchString(t.title) && (certain || inertTitle.MatchString(t.title)) {
		return url + t.title
	}
	return url
}

// encode spells a URL so that every renderer reads it whole, and decodes nothing in it.
func encode(url string) string {
	special := "<>`\\\"|[]"
	if !parentheses.MatchString(url) {
		special += "()"
	}
	if entity.MatchString(url) {
		special += ";"
	}
	var b strings.Builder
	site := len(origin.FindString(url)) // where [ ] hold an IPv6 address
	for i, r := range url {
		if i >= site && strings.ContainsRune(special, r) || unicode.IsSpace(r) || !unicode.IsPrint(r) {
			b.WriteString(percent(string(r)))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// parentheses matches a URL whose parentheses all pair up, one level deep.
var parentheses = regexp.MustCompile(`\A[^()]*(?:\([^()]*\)[^()]*)*\z`)

func percent(s string) (encoded string) {
	for i := range len(s) {
		encoded += fmt.Sprintf("%%%02X", s[i])
	}
	return encoded
}
