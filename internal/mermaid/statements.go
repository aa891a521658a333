package mermaid

import "regexp"

// The statements that link, load or call.

// statementStart matches what a statement can follow, in the grammars that want a separator.
const statementStart = `(?:\A|[;}]|\bend|diagram(?:-v2)?|\A *(?:graph|flowchart) +\w+) *`

// In flowcharts, and in class, state and Gantt diagrams.
var (
	clickStatement  = regexp.MustCompile(`\A *click +[^ ]+ +(?:"|[\w.]+ *(?:[";(]|\z)|call )`)
	clickWithTarget = regexp.MustCompile(`(?i)\A *click +[^ ]+ +(?:"|href\b|call +[\w.]+\()`)
	classStatement  = regexp.MustCompile(`\A *(?:click|link|callback) +[^ ]+ +(?:"|href\b|call\b)`)

	clickAtStart  = newTrigger("kK", statementStart+`(click)(?: |\z)`)
	classKeywords = newTrigger("kK", statementStart+`(click|link|callback)\b[^(]`)
	// clickAnywhere is for the grammars that want no separator, and read on over a line's end.
	clickAnywhere = newTrigger("kK", `(click)\b`)

	// clickInProse has two more words, of which the second is neither a string, href nor call.
	clickInProse       = regexp.MustCompile(`(?i)(click) +[^ ":]+ +(?:[^ ":hc]|:[^:]|h[^r]|c[^a])`)
	clickInDescription = regexp.MustCompile(`(?i)\A[^"}:;#%]*:[^"}:;]*(click)`)
	linkAsMember       = regexp.MustCompile(`\A *(link|callback)[\w :]*\z`)
	clickInTitle       = regexp.MustCompile(`(?i)\A *(?:section|title) [^"})]*(click)`)

	listedClick = regexp.MustCompile(`\A *((?:click|link) +[\pL\pN_,.-]+ +(?:href +)?)"(` + urlText + `)"` +
		`(?: +"[^"]*")?` + // a tooltip, which is judged as a label
		`(?: +_(?:self|blank|parent|top))?(?: *;)?( *)\z`)
)

func approveClick(l *line) bool {
	match := listedClick.FindStringSubmatchIndex(l.written())
	if match == nil || !l.approveListed(group(match, 1), l.link(group(match, 2))) {
		return false
	}
	l.replace(group(match, 3), "") // after a space, the statement would go on in the next line
	return true
}

// In sequence diagrams, which give an actor a menu of links, or an icon. Mermaid takes the URL
// from what is left of the text once it is sanitized, so the names must be plain.
const (
	menuName  = `[\pL\pN _.()/-]+`
	menuEntry = ` *"` + menuName + `" *: *"(` + urlText + `)" *`
)

var (
	menuStatement = regexp.MustCompile(`(?i)\A *(?:links?|properties|details) +[^:>]+:`)
	menuKeywords  = newTrigger("kKsS", statementStart+`(links?|properties|details)\b`)

	listedActorLink  = regexp.MustCompile(`\A *(link) ` + menuName + `:` + menuName + `@ *(` + urlText + `) *\z`)
	listedActorLinks = regexp.MustCompile(`\A *(links) ` + menuName + `: *\{` + menuEntry + `(?:,` + menuEntry + `)*\} *\z`)
	eachMenuEntry    = regexp.MustCompile(menuEntry)
)

func approveActorLink(l *line) bool {
	match := listedActorLink.FindStringSubmatchIndex(l.written())
	return match != nil && l.approveListed(group(match, 1), l.link(group(match, 2)))
}

func approveActorLinks(l *line) bool {
	match := listedActorLinks.FindStringSubmatchIndex(l.written())
	if match == nil {
		return false
	}
	var links []target
	for _, entry := range eachMenuEntry.FindAllStringSubmatchIndex(l.written(), -1) {
		links = append(links, l.link(group(entry, 1)))
	}
	return l.approveListed(group(match, 1), links...)
}

// In C4 diagrams, where a named parameter sets any field of a shape.
var (
	c4Parameter = newTrigger("$", `\$ *([a-z])`)

	harmlessC4Parameter = regexp.MustCompile(`\$(` +
		`(?:label|descr|techn|type|tags|index|shape|shadowing|legendText|offset[XY]|c4(?:Shape|Boundary)InRow|[a-z]+Color) *=` +
		`|(?:sprite|legendSprite) *= *"[\w-]*")`)
	listedC4Link = regexp.MustCompile(`\$(link) *= *"(` + urlText + `)"`)
)

func approveC4Parameters(l *line) {
	l.approveAll(harmlessC4Parameter)
	for _, match := range listedC4Link.FindAllStringSubmatchIndex(l.written(), -1) {
		l.approveListed(group(match, 1), l.link(group(match, 2)))
	}
}
