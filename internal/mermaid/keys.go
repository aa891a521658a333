package mermaid

import (
	"regexp"
)

// Settings and metadata are keys with values, and a later Mermaid may give any key a meaning. So
// only the keys that are known here may have more than words, numbers and colours.

var (
	// These keys have values that are text, or that another rule judges.
	knownSetting = regexp.MustCompile(`\A(?:title|accTitle|accDescr|themeCSS|\w*[fF]ontFamily|layout|axisFormat|dateFormat|` +
		`mainBranchName|prefix|suffix|ticketBaseUrl)\z`)
	knownMetadata = regexp.MustCompile(`\A(?:label|alias|assigned|icon|img|ticket)\z`)

	// keyAndValue has the value in its second group if that is quoted, and else in its third.
	keyAndValue = regexp.MustCompile(`(\w[\w.-]*)["']? *: *(?:` +
		`("(?:[^"\\]|\\.)*"|'(?:[^']|'')*')|` +
		`(["'].*|(?:` + colourCall + `|[^,{}\[\]#])*))`)
	inertValue = regexp.MustCompile(`\A["']?(?:[\pL\pM\pN #%,_+-]|\.\d|` + colourCall + `|var\(--[\w-]+\))*["']? *\z`)
	// unfinishedValue starts a block or a string that goes on in the next line.
	unfinishedValue = regexp.MustCompile(`\A[|>"']`)

	// activeMark is for a value whose key is not beside it. No URL, tag or style can do without one.
	activeMark = newTrigger(`/\<(;@:`, `([/\\<(;@])|[a-z](:)[^ "'{\[]`)
	// hostMark is for what is most likely text or CSS. No URL can name a host or a script without one.
	hostMark = newTrigger(`/\:`, `([/\\])[/\\]|(?:https?|script|data)(:)`)
)

// keys is what the settings or the metadata so far have left open.
type keys struct {
	// inLongValue is set once the value of a known key has gone past the end of its line. Where it
	// ends may depend on the indent, which is not known here.
	inLongValue bool
}

// judge defuses, in one part of a line, each unknown key whose value could be a URL, markup or CSS,
// and the marks of such a value.
func (k *keys) judge(l *line, part span, known *regexp.Regexp) {
	marks := activeMark
	if k.inLongValue {
		marks = hostMark
	}
	startsInLongValue := k.inLongValue

	from := part.start
	for _, match := range keyAndValue.FindAllStringSubmatchIndex(l.slice(part), -1) {
		key := group(match, 1).shifted(part.start)
		value := firstGroup(match[2:]).shifted(part.start)
		isQuoted := group(match, 2).start >= 0
		switch {
		case known.MatchString(l.slice(key)):
			defuseMarks(l, span{from, value.start}, marks)
			from = value.end
			k.inLongValue = k.inLongValue || !isQuoted && unfinishedValue.MatchString(l.slice(value))
		case startsInLongValue && !isQuoted: // as in fill: red;
		case !inertValue.MatchString(l.slice(value)):
			l.defuseAt(l.views[0], key.start)
		}
	}
	defuseMarks(l, span{from, part.end}, marks)
}

// defuseMarks reads only its part of the line, since a line may have many. It reads that as it is
// written: an escape that could spell a mark is defused everywhere.
func defuseMarks(l *line, part span, marks trigger) {
	for _, i := range marks.find(l.slice(part)) {
		l.defuseAt(l.views[0], part.start+i)
	}
}
