package markdown

import (
	"bytes"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"
)

var (
	webURLOrFragment = regexp.MustCompile(`\A(?:(?i)https?://|#)`)
	linkTarget       = regexp.MustCompile(`\A(?:(?i)https?://|#|mailto:|tel:)`)
	checkboxType     = regexp.MustCompile(`\Acheckbox\z`)
)

// newRechecker returns the second layer of defence for what Render and Sanitize write. It lets
// through only the elements that they are meant to write, and only the URLs that mayAppear.
func newRechecker(mayAppear func(rawURL string) bool) *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	p.AllowElements(textElements...)
	for name, rule := range textAttributes {
		p.AllowAttrs(name).Matching(rule.value).OnElements(rule.elements...)
	}

	// Links and images.
	isListed := func(u *url.URL) bool { return mayAppear(u.String()) }
	for _, scheme := range []string{"http", "https", "mailto", "tel"} {
		p.AllowURLSchemeWithCustomPolicy(scheme, isListed)
	}
	p.AllowRelativeURLs(true) // the patterns admit no relative URL but a #fragment
	p.AllowAttrs("href").Matching(linkTarget).OnElements("a")
	p.AllowAttrs("src").Matching(webURLOrFragment).OnElements("img")
	p.AllowAttrs("alt", "title").OnElements("a", "img")

	// Formulas and footnotes.
	p.AllowAttrs("class").Matching(regexp.MustCompile(`\Amath (?:inline|display)\z`)).OnElements("span")
	p.AllowAttrs("class").Matching(regexp.MustCompile(`\Afootnote(?:s|-ref|-backref)\z`)).OnElements("a", "div")
	p.AllowAttrs("role").Matching(regexp.MustCompile(`\Adoc-(?:noteref|backlink|endnotes)\z`)).OnElements("a", "div")
	p.AllowAttrs("id").Matching(regexp.MustCompile(footnoteIDs)).OnElements("sup", "li")

	// Task lists.
	p.AllowAttrs("type").Matching(checkboxType).OnElements("input")
	p.AllowAttrs("checked", "disabled").OnElements("input")
	return p
}

// uncheckedHTML has buffers for what the first layer writes, which recheck then copies.
var uncheckedHTML = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// recheck passes the whole of page through the second layer. Its result shares no memory with page.
func (p *Policy) recheck(page string) (string, error) {
	var out strings.Builder
	out.Grow(len(page) + len(page)/16) // bluemonday escapes a little more than its input has
	if err := p.rechecker.SanitizeReaderToWriter(strings.NewReader(page), &out); err != nil {
		return "", err
	}
	return out.String(), nil
}
