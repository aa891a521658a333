package markdown

import (
	"bytes"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/microcosm-cc/bluemonday"
)

// A SecondLayer checks what Render and Sanitize give. It lets through only the elements
// that they write, and only listed URLs.
type SecondLayer struct{ sanitizer *bluemonday.Policy }

// NewSecondLayer takes the judge of URLs.
func NewSecondLayer(listed func(url string) bool) SecondLayer {
	p := bluemonday.NewPolicy().AllowElements(elements...).AllowRelativeURLs(true)
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		p.AllowAttrs(name).Matching(attributes[name].value).OnElements(attributes[name].on...)
	}
	for _, scheme := range []string{"http", "https"} {
		p.AllowURLSchemeWithCustomPolicy(scheme, func(u *url.URL) bool { return listed(u.String()) })
	}
	p.AllowAttrs("href").Matching(webURL).OnElements("a")
	p.AllowAttrs("src").Matching(webURL).OnElements("img")
	p.AllowAttrs("alt", "title").OnElements("a", "img")
	p.AllowAttrs("type").Matching(regexp.MustCompile(`\Acheckbox\z`)).OnElements("input")
	p.AllowAttrs("checked", "disabled").OnElements("input")
	return SecondLayer{p}
}

// Apply gives bluemonday the HTML from the first tag that is not plain on. Before that there is
// only text and listed elements with no URL, which it would take as long to copy as they took to render.
func (s SecondLayer) Apply(html []byte) (string, error) {
	var out strings.Builder
	out.Grow(len(html) + len(html)/16)
	n := plainPrefix(html)
	out.Write(html[:n])
	if n == len(html) {
		return out.String(), nil
	}
	err := s.sanitizer.SanitizeReaderToWriter(bytes.NewReader(html[n:]), &out)
	return out.String(), err
}

func plainPrefix(html []byte) int {
	for rest := html; ; {
		start := bytes.IndexByte(rest, '<')
		if start < 0 {
			return len(html)
		}
		tag, after, closed := bytes.Cut(rest[start+1:], []byte(">"))
		if !closed || !isPlain(tag) {
			return len(html) - len(rest) + start
		}
		rest = after
	}
}

var oneAttribute = regexp.MustCompile(`\A([a-z]+) ([a-z]+)="([\w+#.-]+)"\z`)

// isPlain takes what stands between < and >.
func isPlain(tag []byte) bool {
	if slices.Contains(elements, string(bytes.TrimPrefix(tag, []byte("/")))) {
		return true
	}
	m := oneAttribute.FindSubmatch(tag)
	return m != nil && slices.Contains(attributes[string(m[2])].on, string(m[1])) && attributes[string(m[2])].value.Match(m[3])
}
