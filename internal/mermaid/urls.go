package mermaid

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// urlText matches a URL in an approved form. It has nothing that could end a string, a tag or
// a statement.
const urlText = `[^ "'<>{}\\;` + "`]+"

// attributeInURL matches what would be an attribute, if the URL stood bare in a tag.
var attributeInURL = regexp.MustCompile(`(?i)/(?:` + activeAttributes + `)=`)

// A target is a URL in a line, and what to write for it. That is "" if it is not listed.
type target struct {
	at     span
	listed string
}

func (l *line) link(at span) target  { return l.target(at, l.policy.LinkURL) }
func (l *line) image(at span) target { return l.target(at, l.policy.ImageURL) }

func (l *line) target(at span, judge func(string) string) target {
	listed := judge(l.text[at.start:at.end])
	if attributeInURL.MatchString(listed) || strings.Contains(listed, "%%") {
		return target{at: at}
	}
	return target{at: at, listed: escapeURL(listed)}
}

// approveListed approves a form and its URLs, if all of those are listed.
func (l *line) approveListed(form span, targets ...target) bool {
	for _, t := range targets {
		if t.listed == "" {
			return false
		}
	}
	l.approve(form)
	for _, t := range targets {
		l.approve(t.at)
		l.replace(t.at, t.listed)
	}
	return true
}

// escapeURL percent-encodes all that could be a trigger, or end a label.
func escapeURL(url string) string {
	var out strings.Builder
	for _, r := range url {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(":/?#@&=+,.%_-", r) {
			out.WriteRune(r)
			continue
		}
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	return out.String()
}
