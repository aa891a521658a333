package markdown

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

var (
	elements = strings.Fields(`p br hr h1 h2 h3 h4 h5 h6 blockquote pre code ul ol li dl dt dd table caption thead tbody tfoot tr th td
		b i u s em strong del ins mark small sub sup kbd details summary`)
	// These become paragraphs. Kept, their end tags could close the page's own.
	wrappers = strings.Fields("div section article header footer main aside nav figure figcaption address center")
	// What is inside these is not for reading.
	dropped = strings.Fields("script style title template svg math iframe object noembed noframes noscript textarea select xmp")
	// Each of these ends the last one, if that is still open.
	siblings = strings.Fields("p li dt dd tr th td")
	void     = strings.Fields("br hr")

	webURL     = regexp.MustCompile(`\A(?:(?i)https?://|#)`)
	number     = regexp.MustCompile(`\A[0-9]{1,9}\z`)
	attributes = map[string]struct {
		value *regexp.Regexp
		on    []string
	}{
		"align":   {regexp.MustCompile(`\A(?:left|center|right)\z`), []string{"th", "td"}},
		"class":   {regexp.MustCompile(`\Alanguage-\S+\z`), []string{"code"}},
		"start":   {number, []string{"ol"}},
		"colspan": {number, []string{"th", "td"}},
		"rowspan": {number, []string{"th", "td"}},
	}
)

// Sanitize applies the policy to HTML, and closes what it leaves open. It reads
// tokens, since building a browser's tree can take far more memory than the text.
func (p *Policy) Sanitize(source string) ([]byte, error) {
	if err := p.checkInput(len(source)); err != nil {
		return nil, err
	}
	s := sanitizer{Policy: p}
	tokens := html.NewTokenizer(bytes.NewReader(invisible.Clean(source)))
	for tokens.Next() != html.ErrorToken { // the text is in memory, so that is its end
		s.token(tokens.Token())
		if len(s.open) > maxDepth {
			return nil, errTooDeep()
		}
	}
	s.closeTo(0)
	return invisible.Clean(s.out.String()), p.checkOutput(s.out.Len())
}

type sanitizer struct {
	*Policy
	out      strings.Builder
	open     []element
	dropping string // the element whose content is being left out
}

type element struct{ name, closer string }

func (s *sanitizer) token(t html.Token) {
	switch {
	case s.dropping != "":
		if t.Type == html.EndTagToken && t.Data == s.dropping {
			s.dropping = ""
		}
	case t.Type == html.TextToken:
		s.out.WriteString(html.EscapeString(t.Data))
	case t.Type == html.StartTagToken && slices.Contains(dropped, t.Data):
		s.dropping = t.Data
	case t.Type == html.StartTagToken, t.Type == html.SelfClosingTagToken:
		s.start(t)
	case t.Type == html.EndTagToken:
		for i, e := range slices.Backward(s.open) {
			if e.name == t.Data {
				s.closeTo(i)
				break
			}
		}
	}
}

func (s *sanitizer) start(t html.Token) {
	name := t.Data
	if last := len(s.open) - 1; name == "tr" && last >= 0 && (s.open[last].name == "td" || s.open[last].name == "th") {
		s.closeTo(last)
	}
	if last := len(s.open) - 1; last >= 0 && s.open[last].name == name && (name == "a" || slices.Contains(siblings, name)) {
		s.closeTo(last)
	}

	switch {
	case name == "img":
		if url := s.Image(attribute(t, "src")); url != "" {
			s.write("img", "src", url, "alt", attribute(t, "alt"), "title", attribute(t, "title"))
		} else {
			s.out.WriteString(html.EscapeString(attribute(t, "alt")))
		}
	case name == "a":
		href, closer := attribute(t, "href"), ""
		if url := s.Link(href); url != "" {
			closer = s.write("a", "href", url, "title", attribute(t, "title"))
		} else if host := hostOf(href); host != "" {
			closer = " (<code>" + host + "</code>)"
		}
		s.open = append(s.open, element{name, closer})
	case slices.Contains(void, name):
		s.write(name)
	case slices.Contains(wrappers, name):
		s.open = append(s.open, element{name, s.write("p")})
	case slices.Contains(elements, name):
		var pairs []string
		for _, a := range t.Attr {
			if _, known := attributes[a.Key]; known { // the second layer judges the value
				pairs = append(pairs, a.Key, a.Val)
			}
		}
		s.open = append(s.open, element{name, s.write(name, pairs...)})
	}
}

// write writes a start tag without its empty attributes, and returns the end tag.
func (s *sanitizer) write(name string, pairs ...string) string {
	t := html.Token{Type: html.StartTagToken, Data: name}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			t.Attr = append(t.Attr, html.Attribute{Key: pair[0], Val: pair[1]})
		}
	}
	s.out.WriteString(t.String())
	return "</" + name + ">"
}

func (s *sanitizer) closeTo(depth int) {
	for _, e := range slices.Backward(s.open[depth:]) {
		s.out.WriteString(e.closer)
	}
	s.open = s.open[:depth]
}

func attribute(t html.Token, name string) string {
	for _, a := range t.Attr {
		if a.Key == name {
			return strings.TrimSpace(a.Val)
		}
	}
	return ""
}
