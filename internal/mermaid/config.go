package mermaid

import (
	"regexp"
	"strings"
)

// A diagram configures Mermaid in its front matter, and in directives such as %%{init: {…}}%%.
// Most of the values end up in CSS.

const (
	frontMatterMark = "---"
	directiveOpener = "%%{"
	directiveCloser = "}%%"
)

var (
	// directiveMarks are those that start or prolong a directive, where none was approved.
	directiveMarks = newTrigger("%", `%%([{}])`)
	percentPair    = newTrigger("%", `(%)%`)

	// Mermaid ends a directive that has no object after its name at the first word.
	wholeHead      = regexp.MustCompile(`\A%%\{ ?\w+ ?(?:: ?\{|\}%%)`)
	unfinishedHead = regexp.MustCompile(`\A%%\{ ?(?:\w{1,20} ?:?)?\z`)

	// activeSetting matches the names of the settings that hold a URL, or that loosen a check.
	activeSetting = newTrigger("uUhH", `\b([a-z]*url|secure|securityLevel|dompurifyConfig|linkSchemes)\b`)
	titleSetting  = regexp.MustCompile(`\Atitle: `)
	// activeSettingInTitle leaves a title the words "URL" and "secure".
	activeSettingInTitle = newTrigger("uUhH", `\b([a-z]+url|securityLevel|dompurifyConfig|linkSchemes)\b`)

	listedTickets = regexp.MustCompile(`\b(ticketBaseUrl)["']? *: *["'](https?://[\w.:-]+/[\w./?=&-]*)#TICKET#["'] *(?:[,}]|\z)`)
)

// frontMatterBound handles a line of three hyphens. Mermaid ends the front matter only at one that
// is indented as the first is. There is never a third, so it ends at the second or not at all.
func (d *Diagram) frontMatterBound(text string) string {
	switch d.section {
	case atStart:
		d.section = inFrontMatter
	case inFrontMatter:
		d.section = inBody
		d.settings = keys{}
	default:
		return d.asComment(text)
	}
	return text
}

func (d *Diagram) frontMatterLine(policy Policy, text string) string {
	l := newLine(policy, text)
	d.judgeSettings(l)
	return l.String()
}

func (d *Diagram) judgeSettings(l *line) {
	for _, match := range listedTickets.FindAllStringSubmatchIndex(l.written(), -1) {
		l.approveListed(group(match, 1), l.link(group(match, 2)))
	}
	if d.section == inFrontMatter && titleSetting.MatchString(l.written()) {
		l.defuse(activeSettingInTitle)
	} else {
		l.defuse(activeSetting)
		defuseCSS(l, l.all())
		d.settings.judge(l, span{0, len(l.text)}, knownSetting)
	}
	d.judgeLabels(l)
	l.defuse(loadingFunction, importRule)
	l.defuseAsWritten(l.all(), yamlReference)
}

// openDirective handles a line that starts as a directive does. If Mermaid might end that
// elsewhere than at its closer, the line becomes a comment.
func (d *Diagram) openDirective(policy Policy, text string) string {
	head := withSingleSpaces(text)
	if !wholeHead.MatchString(head) && !unfinishedHead.MatchString(head) {
		return d.comment(policy, commentMark+text)
	}
	d.section = inDirectiveHead
	d.directiveHead = directiveOpener
	indent, rest, _ := strings.Cut(text, directiveOpener)
	return indent + directiveOpener + d.directiveLine(policy, rest)
}

func (d *Diagram) directiveLine(policy Policy, text string) string {
	if d.section == inDirectiveHead {
		head := withSingleSpaces(d.directiveHead + " " + text)
		switch {
		case wholeHead.MatchString(head):
			d.section = inDirective
			d.directiveHead = ""
		case unfinishedHead.MatchString(head):
			d.directiveHead = head
			return text
		default:
			return d.asComment(text)
		}
	}

	settings, rest, isClosed := strings.Cut(text, directiveCloser)
	l := newLine(policy, settings)
	l.defuse(percentPair)
	d.judgeSettings(l)
	if !isClosed {
		return l.String()
	}

	d.section = inBody
	d.settings = keys{}
	if trimSpace(rest) == "" {
		return l.String() + directiveCloser + rest
	}
	rest = strings.TrimPrefix(rest, " ")
	return l.String() + directiveCloser + " " + d.bodyLine(policy, rest)
}

func withSingleSpaces(text string) string {
	return strings.Join(strings.FieldsFunc(text, isSpace), " ")
}
