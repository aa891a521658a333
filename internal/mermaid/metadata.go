package mermaid

import (
	"regexp"
	"slices"
	"strings"
)

// metadata follows the YAML between @{ and }, which gives a node an image, or a card a ticket.
type metadata struct {
	open           bool
	inDoubleQuotes bool
	inSingleQuotes bool
	// endless is set once Mermaid's versions could differ on where it ends.
	endless bool

	keys keys
	// pastLikelyEnd is set from a } outside double quotes, at which it stayed open, to the next @{.
	pastLikelyEnd bool
}

const (
	metadataOpener = "@{"
	// unlistedKey means nothing to Mermaid, and tells the reader why a node has no image.
	unlistedKey = "unlisted"
)

var (
	// activeKey has img and ticket with no colon, since YAML can put a key far from its value.
	activeKey = newTrigger("iItT:", `\b(img|ticket)\b|\b(icon|image|link|href|url|src) *:`)

	listedImage = regexp.MustCompile(`\b(img)"? *: *(?:"(` + urlText + `)"|'(` + urlText + `)') *(?:[,}]|\z)`)
	// harmlessKey has an icon of a pack that the page has registered, or a ticket's number.
	harmlessKey = regexp.MustCompile(`\b(icon|ticket)"? *: *(?:(?:"[\w: -]*"|'[\w: -]*') *(?:[,}]|\z)|[\w:-]+ *[,}])`)

	// yamlReference is an anchor, with which an approved key could be used again for another
	// value. Of one that looks like an entity, it is the alias.
	yamlReference = newTrigger("&*", `(?:\A|[ ,:?{\[])(&)(?:[\w#]*[^\w#; ]|[\w#]+(?: |\z))|(\*)[\w#]*;`)
)

func (d *Diagram) judgeMetadata(l *line) {
	if !d.metadata.open && !strings.Contains(l.text, metadataOpener) {
		return
	}
	wasInDoubleQuotes := d.metadata.inDoubleQuotes
	spans := d.metadata.read(l.text)
	l.approveAll(harmlessKey)
	l.approveAll(colourOpener)
	for _, match := range listedImage.FindAllStringSubmatchIndex(l.written(), -1) {
		key := group(match, 1)
		if slices.ContainsFunc(spans, key.startsIn) && !l.approveListed(key, l.image(firstGroup(match[2:]))) {
			l.approve(key)
			l.replace(key, unlistedKey)
		}
	}
	d.metadata.judgeKeys(l, spans, wasInDoubleQuotes)
	l.defuseWithin(spans, activeKey)
	l.defuseAsWritten(spans, yamlReference)
}

// judgeKeys judges the keys in the spans that may be metadata. What is past its likely end is
// more likely statements, which keep all but the marks that could name a host.
func (m *metadata) judgeKeys(l *line, spans []span, inDoubleQuotes bool) {
	for _, s := range spans {
		start := s.start
		for i := s.start; i < s.end; i++ {
			switch {
			case l.text[i] == '"':
				inDoubleQuotes = !inDoubleQuotes
			case inDoubleQuotes:
			case strings.HasPrefix(l.text[i:], metadataOpener):
				m.judgePart(l, span{start, i})
				start = i + len(metadataOpener)
				m.keys = keys{}
				m.pastLikelyEnd = false
			case l.text[i] == '}':
				m.judgePart(l, span{start, i})
				start = i
				m.pastLikelyEnd = true
			}
		}
		m.judgePart(l, span{start, s.end})
	}
}

func (m *metadata) judgePart(l *line, part span) {
	if m.pastLikelyEnd {
		defuseMarks(l, part, hostMark)
	} else {
		m.keys.judge(l, part, knownMetadata)
	}
}

// read returns the parts of a line that may be metadata.
func (m *metadata) read(text string) []span {
	var spans []span
	start := 0
	for i := range len(text) {
		opens := strings.HasPrefix(text[i:], metadataOpener)
		switch {
		case !m.open:
			m.open = opens
			start = i
		case opens || text[i] == '\\' || strings.HasPrefix(text[i:], "%%"):
			m.endless = true
		case text[i] == '"':
			m.inDoubleQuotes = !m.inDoubleQuotes
		case text[i] == '\'':
			m.inSingleQuotes = !m.inSingleQuotes
		case text[i] == '}' && !m.inDoubleQuotes && !m.inSingleQuotes && !m.endless:
			m.open = false
			spans = append(spans, span{start, i})
		}
	}
	if m.open {
		spans = append(spans, span{start, len(text)})
	}
	return spans
}
