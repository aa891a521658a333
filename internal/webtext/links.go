package webtext

import (
	"net/url"
	"strings"
)

// A linker makes a page's links absolute.
type linker struct {
	base     *url.URL
	baseSize int
	// budget is how many more bytes of the base may be copied. A long base under many short links
	// would otherwise multiply the size of a page. Once it is spent, links stay as they are written.
	budget int
}

func newLinker(base *url.URL, pageSize int) linker {
	const spare = 1 << 20
	return linker{base: base, baseSize: len(base.String()), budget: 2*pageSize + spare}
}

// rebase applies a <base> element.
func (l *linker) rebase(href string) {
	base := l.resolve(href)
	if base != nil && base.IsAbs() {
		l.base = base
		l.baseSize = len(base.String())
	}
}

// targetEscaper keeps a target from ending its link early.
var targetEscaper = strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29")

// target returns where a link leads, or "" if that is no other document.
func (l *linker) target(href string) string {
	href = strings.TrimSpace(href)
	if href == "" || strings.HasPrefix(href, "#") {
		return ""
	}
	target := l.resolve(href)
	if target == nil || target.Scheme == "javascript" || target.Scheme == "data" {
		return ""
	}
	return targetEscaper.Replace(target.String())
}

// lineBreakRemover does what a browser does to a URL before it parses it.
var lineBreakRemover = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// resolve returns nil for what is no URL.
func (l *linker) resolve(href string) *url.URL {
	reference, err := url.Parse(lineBreakRemover.Replace(href))
	if err != nil {
		return nil
	}
	if l.budget < l.baseSize {
		return reference
	}
	l.budget -= l.baseSize
	return l.base.ResolveReference(reference)
}
