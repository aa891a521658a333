package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/util"
	"golang.org/x/net/html"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// A treatment is what the sanitizer does with an element.
type treatment int

const (
	unwrapped   treatment = iota // only its content is kept
	dropped                      // it is left out with its content, which is not for reading
	kept                         // with the attributes that text may have
	keptAsVoid                   // it has no content and no end tag
	asParagraph                  // if it were kept, its end tag could close one of the page around
	asLink
	asImage
)

// An elementRule says what becomes of an element. The zero one is for those that are not known.
type elementRule struct {
	treatment treatment
	endTag    string
	unnested  bool // it ends an open element of the same name, as <li> ends the last <li>
}

var elementRules = newElementRules()

func newElementRules() map[string]elementRule {
	unnested := strings.Fields("a p li dt dd tr th td")
	rules := map[string]elementRule{}
	add := func(how treatment, names ...string) {
		for _, name := range names {
			rules[name] = elementRule{treatment: how, endTag: "</" + name + ">", unnested: slices.Contains(unnested, name)}
		}
	}
	add(kept, textElements...)
	add(keptAsVoid, "br", "hr") // these two of textElements
	add(asParagraph, strings.Fields("div section article header footer main aside nav figure figcaption address center")...)
	add(dropped, strings.Fields("script style title template svg math iframe object noembed noframes noscript textarea select xmp")...)
	add(asLink, "a")
	add(asImage, "img")
	return rules
}

// Sanitize applies the policy to HTML, and closes what that leaves open. It reads tokens, since
// building a browser's tree can take far more memory than the text.
func (p *Policy) Sanitize(source string) (string, error) {
	if err := p.checkInput(len(source)); err != nil {
		return "", err
	}
	out := uncheckedHTML.Get().(*bytes.Buffer)
	defer uncheckedHTML.Put(out)
	out.Reset()

	s := sanitizer{policy: p, out: out}
	tokens := html.NewTokenizer(strings.NewReader(invisible.CleanString(source)))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() { // the text is in memory, so an error is its end
		s.handle(kind, tokens)
		if len(s.open) > maxDepth {
			return "", errTooDeep()
		}
	}
	s.closeFrom(0)
	if err := p.checkOutput(out.Len()); err != nil {
		return "", err
	}
	page := util.BytesToReadOnlyString(out.Bytes())
	page = invisible.CleanString(page) // an entity can stand for a character that hides text
	return p.recheck(disarmPage(page))
}

// A sanitizer writes new HTML from tokens. It copies no markup from its input.
type sanitizer struct {
	policy   *Policy
	out      *bytes.Buffer
	open     []openElement
	dropping string // the name of the element whose content is being left out
}

type openElement struct {
	name   string // in the input
	closer string // what to write at its end
}

// handle takes the token of that kind which the tokenizer has just read.
func (s *sanitizer) handle(kind html.TokenType, tokens *html.Tokenizer) {
	switch {
	case kind == html.EndTagToken:
		name, _ := tokens.TagName()
		s.endTag(string(name))
	case s.dropping != "":
	case kind == html.TextToken:
		s.writeText(util.BytesToReadOnlyString(tokens.Text()))
	case kind == html.StartTagToken, kind == html.SelfClosingTagToken:
		s.startTag(tokens.Token())
	}
}

// startTag writes nothing for an element that it does not know, whose content is kept.
func (s *sanitizer) startTag(tag html.Token) {
	name := tag.Data
	rule := elementRules[name]
	if name == "tr" {
		s.closeIfInnermost("td", "th")
	}
	if rule.unnested {
		s.closeIfInnermost(name)
	}

	switch rule.treatment {
	case dropped:
		if tag.Type != html.SelfClosingTagToken {
			s.dropping = name
		}
	case kept:
		// The second layer checks their values, and that they are on the right element.
		s.writeTag(name, slices.DeleteFunc(tag.Attr, isDroppedAttribute)...)
		s.push(name, rule.endTag)
	case keptAsVoid:
		s.writeTag(name)
	case asParagraph:
		s.writeTag("p")
		s.push(name, "</p>")
	case asLink:
		s.link(tag)
	case asImage:
		s.image(tag)
	}
}

func isDroppedAttribute(a html.Attribute) bool {
	_, known := textAttributes[a.Key]
	return !known || isDiagramClass(a)
}

func (s *sanitizer) image(tag html.Token) {
	alt := attributeOf(tag, "alt")
	listed := s.policy.imageURL(attributeOf(tag, "src").Val)
	if listed == "" {
		s.writeText(alt.Val)
		return
	}
	s.writeTag("img", html.Attribute{Key: "src", Val: listed}, alt, attributeOf(tag, "title"))
}

func (s *sanitizer) link(tag html.Token) {
	destination := attributeOf(tag, "href").Val
	if listed := s.policy.linkURL(destination); listed != "" {
		s.writeTag("a", html.Attribute{Key: "href", Val: listed}, attributeOf(tag, "title"))
		s.push("a", "</a>")
		return
	}
	closer := ""
	if shown := destinationToShow(destination); shown != "" {
		closer = " (<code>" + html.EscapeString(shown) + "</code>)"
	}
	s.push("a", closer)
}

// attributeOf returns the first attribute of that name, trimmed, or one with an empty value.
func attributeOf(tag html.Token, name string) html.Attribute {
	for _, a := range tag.Attr {
		if a.Key == name {
			return html.Attribute{Key: name, Val: strings.TrimSpace(a.Val)}
		}
	}
	return html.Attribute{Key: name}
}

// escaper replaces what [html.EscapeString] does, and needs no copy of the text.
var escaper = strings.NewReplacer("&", "&amp;", "'", "&#39;", "<", "&lt;", ">", "&gt;", `"`, "&#34;", "\r", "&#13;")

func (s *sanitizer) writeText(text string) {
	_, _ = escaper.WriteString(s.out, text) // a Buffer never fails
}

// writeTag writes a start tag, without its empty attributes.
func (s *sanitizer) writeTag(name string, attributes ...html.Attribute) {
	s.out.WriteByte('<')
	s.out.WriteString(name)
	for _, a := range attributes {
		if a.Val == "" {
			continue
		}
		s.out.WriteByte(' ')
		s.out.WriteString(a.Key)
		s.out.WriteString(`="`)
		s.writeText(a.Val)
		s.out.WriteByte('"')
	}
	s.out.WriteByte('>')
}

func (s *sanitizer) push(name, closer string) {
	s.open = append(s.open, openElement{name: name, closer: closer})
}

// endTag closes the innermost open element of that name, if there is one.
func (s *sanitizer) endTag(name string) {
	if s.dropping != "" {
		if name == s.dropping {
			s.dropping = ""
		}
		return
	}
	for depth, element := range slices.Backward(s.open) {
		if element.name == name {
			s.closeFrom(depth)
			return
		}
	}
}

// closeIfInnermost closes the innermost open element if it has one of the names.
func (s *sanitizer) closeIfInnermost(names ...string) {
	innermost := len(s.open) - 1
	if innermost >= 0 && slices.Contains(names, s.open[innermost].name) {
		s.closeFrom(innermost)
	}
}

// closeFrom closes the open element at that depth, and all within it.
func (s *sanitizer) closeFrom(depth int) {
	for _, element := range slices.Backward(s.open[depth:]) {
		s.out.WriteString(element.closer)
	}
	s.open = s.open[:depth]
}
