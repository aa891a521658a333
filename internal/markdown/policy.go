// Package markdown applies a policy on links and images to markdown and HTML.
//
// Render parses, so it knows what the text means. A Writer cannot know what another
// renderer will make of its output, so it works the other way round. Whatever could
// start a link, an image or a tag is escaped, unless it was judged whole or stands in
// code; and text counts as code only in the shapes on which renderers agree.
package markdown

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe/internal/netname"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Policy says where links and images may lead.
type Policy struct {
	// These return the URL to use for a destination, or "" if it is not listed.
	Link, Image func(destination string) string
	MaxBytes    int
}

// growth is how many times larger than the limit on input the output may be.
const growth = 8

func (p *Policy) checkInput(size int) error {
	if size > p.MaxBytes {
		return refuse.TooLarge("the text", int64(p.MaxBytes))
	}
	return nil
}

func (p *Policy) checkOutput(size int) error {
	if size > growth*p.MaxBytes {
		return refuse.TooLarge("what the text expands to", int64(growth*p.MaxBytes))
	}
	return nil
}

// bareLink judges a URL that stands in text. One that starts with www. has no scheme.
func (p *Policy) bareLink(text string) (listed string) {
	if !hasPrefixFold(text, "www.") {
		return p.Link(text)
	}
	if listed = p.Link("http://" + text); listed == "" {
		listed = p.Link("https://" + text)
	}
	return listed
}

var (
	authority = regexp.MustCompile(`(?i)\A\s*(?:(?:[a-z][a-z0-9+.-]*:)?[/\\]{2,}|https?:[/\\]*|mailto:)(?:[^/\\?#]*@)?([^/\\?#]*)`)
	hostChars = regexp.MustCompile(`\A[\pL\pN._-]*(?::[0-9]+)?`)
)

// hostOf names the host of an unlisted destination, or returns "" if it has none.
// The result has only letters, digits and . _ - :
func hostOf(destination string) string {
	if hasPrefixFold(destination, "www.") {
		destination = "//" + destination
	}
	m := authority.FindStringSubmatch(destination)
	if m == nil {
		return ""
	}
	host, _ := url.PathUnescape(m[1])
	if u, err := netname.ParseURL("https://" + host); err == nil { // Punycode shows up a look-alike
		host = strings.Trim(strings.TrimPrefix(u.Origin(), "https://"), "[")
	}
	host = hostChars.FindString(host)
	return strings.ToValidUTF8(host[max(len(host)-100, 0):], "")
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// bareTag matches the HTML that stays HTML. It has no attributes, and none of it
// starts a block that a blank line would not end.
var bareTag = regexp.MustCompile(`(?i)\A<(?:(br) ?/?|/?(b|i|u|s|em|strong|del|ins|mark|small|sub|sup|kbd))>`)
