package markdown

import "strings"

// disarmPage applies disarmTeX to the text of HTML that this package wrote, but for code and
// judged formulas. MathJax and KaTeX's auto-render look for formulas in all of a page's text.
func disarmPage(page string) string {
	if !strings.Contains(page, `\`) || !mayBeTypeset(page) {
		return page
	}
	var out strings.Builder
	out.Grow(len(page))
	for rest := page; rest != ""; {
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
		out.WriteString(tag)
		out.WriteString(content)
	}
	return out.String()
}

func mayBeTypeset(page string) bool { return hasMathOpener(page) || strings.Contains(page, mathClass) }
