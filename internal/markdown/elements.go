package markdown

import (
	"regexp"
	"strings"
)

// bareTag matches the raw HTML in markdown that stays HTML. It has no attributes, and none of
// it starts a block that a blank line would not end.
var bareTag = regexp.MustCompile(`(?i)\A<(?:(br) ?/?|/?(b|i|u|s|em|strong|del|ins|mark|small|sub|sup|kbd))>`)

// textElements are the elements that may be in HTML output, besides links, images and the
// checkboxes of task lists. None loads or runs anything.
var textElements = strings.Fields(`
	p br hr h1 h2 h3 h4 h5 h6 blockquote pre code details summary
	ul ol li dl dt dd
	table caption thead tbody tfoot tr th td
	b i u s em strong del ins mark small sub sup kbd`)

// An attributeRule says on which elements an attribute may stand, and with what values.
type attributeRule struct {
	elements []string
	value    *regexp.Regexp
}

var smallNumber = regexp.MustCompile(`\A[0-9]{1,9}\z`)

// textAttributes are the attributes that textElements may have.
var textAttributes = map[string]attributeRule{
	"align":   {elements: []string{"th", "td"}, value: regexp.MustCompile(`\A(?:left|center|right)\z`)},
	"class":   {elements: []string{"code"}, value: regexp.MustCompile(`\Alanguage-[\pL\pN\pP\pS]+\z`)},
	"start":   {elements: []string{"ol"}, value: smallNumber},
	"colspan": {elements: []string{"th", "td"}, value: smallNumber},
	"rowspan": {elements: []string{"th", "td"}, value: smallNumber},
}
