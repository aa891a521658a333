package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/v2/util"
)

// disarmPage applies disarmTeX to the text of HTML that this package wrote, but for code and
// judged formulas. MathJax and KaTeX's auto-render look for formulas in all of a page's text.
func disarmPage(page []byte) []byte {
	if bytes.IndexByte(page, '\\') < 0 || !mayBeTypeset(util.BytesToReadOnlyString(page)) {
		return page
	}
	out := make([]byte, 0, len(page))
	for rest := string(page); rest != ""; {
		tagEnd := 0
		if rest[0] == '<' {
			tagEnd = strings.IndexByte(rest, '>') + 1
		}
		tag := rest[:tagEnd]
		content, _, _ := strings.Cut(rest[tagEnd:], "<")
		rest = rest[tagEnd+len(content):]

		isCode := strings.HasPrefix(tag, "<code") && !strings.Contains(tag, mathClass)
		if !isCode && !strings.HasPrefix(tag, formulaTagStart) {
			content = disarmTeX(content)
		}
		out = append(out, tag...)
		out = append(out, content...)
	}
	return out
}

func mayBeTypeset(page string) bool { return hasMathOpener(page) || strings.Contains(page, mathClass) }
