package mermaid

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// Any text may be a label, in which Mermaid reads HTML, markdown and TeX.

// textElements load nothing by an attribute of their own.
var textElements = strings.Fields(`
	b i u s q em strong del ins mark small big sub sup kbd code tt pre span font
	p div center br hr h1 h2 h3 h4 h5 h6 ul ol li`)

// otherElements may have the attributes of textAttributes, in a tag that is approved whole.
var otherElements = strings.Fields(`a img table thead tbody tr th td`)

// foreignElements hold another language than HTML.
var foreignElements = strings.Fields(`script style svg math`)

var textAttributes = strings.Fields(`
	style class color size face align width height border colspan rowspan title alt target rel`)

// activeAttributes load, link or run.
const activeAttributes = `src|srcset|srcdoc|href|action|background|poster|data|ping|style|on[a-z]+`

const (
	plainValue = `(?:[\pL\pN #%:;,.!_-]|` + colourCall + `)*`
	attribute  = ` +([a-zA-Z]+) *= *(?:"([^"'<>]*)"|'([^"'<>]*)'|([\w#%]+))`
)

var (
	// bareTag has no attribute, as in <br/>, List<String> or <<interface>>.
	bareTag       = regexp.MustCompile(`<?<([a-zA-Z]\w*)[\pL\pN_ ,.?:/\[\]-]*>`)
	fullTag       = regexp.MustCompile(`<([a-zA-Z]\w*)((?:` + attribute + `)+) */?>`)
	eachAttribute = regexp.MustCompile(attribute)
	isPlainValue  = regexp.MustCompile(`\A` + plainValue + `\z`).MatchString
	isURLText     = regexp.MustCompile(`\A` + urlText + `\z`).MatchString
	tagStart      = regexp.MustCompile(`<([a-zA-Z][a-zA-Z0-9]*|\z)`)
	// genericTag is how List~a b=c~ would come out.
	genericTag = regexp.MustCompile(`~[a-zA-Z]\w*[ /].*~`)

	// attributeInOpenTag also matches where the name may stand before a line break. It does not
	// match a thick arrow.
	attributeInOpenTag = newTrigger("=", `(?:\b(?:`+activeAttributes+`)|\A *[a-z]*|<br */?>) *(=)(?:[^=]|\z|=+[^=> ])`)

	listedMarkdownLink = regexp.MustCompile(`(!?)\[[\pL\pN _.,:'/-]*\](\()([^ "'<>{}()\\;` + "`" + `]+)\)`)
	imageStart         = regexp.MustCompile("![\"`\\\\]*\\[")
	markdownLink       = newTrigger("(", `\](\()`)

	// spellingEscape is an escape of YAML, JSON or CSS that could spell a trigger, or join two lines.
	spellingEscape = newTrigger(`\`, `(\\)(?:[0-7]|u\\*0|x\\*[0-7]| *\z)`)
	// texCommand does nothing in Mermaid's own KaTeX, but a page may typeset a label again.
	texCommand = newTrigger(`\`, `(\\)(?:href|url|includegraphics|html(?:class|id|style|data)) *[{\[]`)
	// entityPlaceholder is Mermaid's own stand-in for the & of an entity.
	entityPlaceholder = newTrigger("ﬂ", `(ﬂ)°`)
)

func (d *Diagram) judgeLabels(l *line) {
	d.judgeTags(l)
	if strings.Contains(l.text, "](") {
		approveMarkdownLinks(l)
	}
	l.defuse(markdownLink, spellingEscape, texCommand, entityPlaceholder, directiveMarks)
}

// judgeTags leaves a < that starts no approved tag only where it is more likely a comparison, as
// in i<n or a<b. No active attribute may follow that.
func (d *Diagram) judgeTags(l *line) {
	if strings.Contains(l.text, "<") {
		approveFullTags(l)
	}
	for _, v := range l.views {
		if strings.Contains(v.text, "~") && genericTag.MatchString(v.text) {
			d.tagMayBeOpen = true
		}
		if strings.Contains(v.text, "<") {
			d.judgeTagStarts(l, v)
		}
	}
	if d.tagMayBeOpen {
		l.defuse(attributeInOpenTag)
	}
}

func (d *Diagram) judgeTagStarts(l *line, v view) {
	bare := bareTagStarts(v.text)
	for _, match := range tagStart.FindAllStringSubmatchIndex(v.text, -1) {
		start := match[0]
		name := strings.ToLower(v.text[start+len("<") : match[1]])
		switch {
		case bare[start] || l.approved[v.sources[start].start]:
		case atom.Lookup([]byte(name)) == 0 || slices.Contains(textElements, name):
			d.tagMayBeOpen = true
		default:
			l.defuseAt(v, start)
		}
	}
}

// bareTagStarts returns where the harmless tags with no attribute start.
func bareTagStarts(text string) map[int]bool {
	starts := map[int]bool{}
	for _, match := range bareTag.FindAllStringSubmatchIndex(text, -1) {
		name := group(match, 1)
		isStereotype := name.start == match[0]+len("<<")
		element := strings.ToLower(text[name.start:name.end])
		starts[name.start-len("<")] = isStereotype || !slices.Contains(foreignElements, element)
	}
	return starts
}

func approveFullTags(l *line) {
	for _, match := range fullTag.FindAllStringSubmatchIndex(l.written(), -1) {
		element := strings.ToLower(l.slice(group(match, 1)))
		if !slices.Contains(textElements, element) && !slices.Contains(otherElements, element) {
			continue
		}
		if targets, ok := judgeAttributes(l, element, group(match, 2)); ok {
			l.approveListed(group(match, 0), targets...)
		}
	}
}

// judgeAttributes returns the URLs among a tag's attributes, and whether all the rest are harmless.
func judgeAttributes(l *line, element string, attributes span) ([]target, bool) {
	var targets []target
	for _, match := range eachAttribute.FindAllStringSubmatchIndex(l.slice(attributes), -1) {
		name := strings.ToLower(l.slice(group(match, 1).shifted(attributes.start)))
		at := firstGroup(match[2:]).shifted(attributes.start)
		value := l.slice(at)
		switch {
		case element == "a" && name == "href" && isURLText(value):
			targets = append(targets, l.link(at))
		case element == "img" && name == "src" && isURLText(value):
			targets = append(targets, l.image(at))
		case !slices.Contains(textAttributes, name) || !isPlainValue(value) || strings.Contains(value, "%%"):
			return nil, false
		}
	}
	return targets, true
}

// approveMarkdownLinks approves no link after the start of an image, whose end it could prove to be.
func approveMarkdownLinks(l *line) {
	firstImage := imageStart.FindStringIndex(l.written())
	for _, match := range listedMarkdownLink.FindAllStringSubmatchIndex(l.written(), -1) {
		parenthesis := group(match, 2)
		url := group(match, 3)
		switch {
		case l.slice(group(match, 1)) == "!":
			l.approveListed(parenthesis, l.image(url))
		case firstImage == nil || match[0] < firstImage[0]:
			l.approveListed(parenthesis, l.link(url))
		}
	}
}
