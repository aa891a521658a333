package markdown

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// footnoteLabel matches a label that is safe as text, and in the attribute where a client puts it.
	footnoteLabel = regexp.MustCompile(`\A\^[\pL\pN_-]+(?:[.:][0-9]+)*\z`)
	// startsProse matches the start of a note at which no block starts.
	startsProse = regexp.MustCompile(`\A(?:[*_]{0,3}[\pL"“‘'《「(\[]|[0-9]+(?:[^0-9.)]|[.)]\S)|\x60[^\x60])`)
	// twoParts matches a note that is no destination with a title, since more follows its first word.
	twoParts = regexp.MustCompile(`\A[^ \t]+[ \t]+(?:[^\s\pZ"'(]|\([^()\\]*\)[ \t]*[^\s\pZ])`)
	// leadingLink matches up to the destination of a link that a note starts with.
	leadingLink = regexp.MustCompile(`\A\[[^\[\]\x60\\ \t]*\]\(`)
)

// notePadding is two words that show as white space.
const notePadding = spaceEntity + " " + spaceEntity + " "

// footnote handles a line such as [^1]: note.
//
// A client without footnotes would take a note of one word for the destination of a link's
// definition. So the line is made to have more words than a definition can.
func (f *filter) footnote(label brackets) int {
	f.disputed = true // to a client with footnotes, it is a container
	start := f.skip(label.close+len("]:"), blanks)
	end := f.lineEnd(start)
	f.emit(f.text[label.open:label.close], "]: ")
	if f.at(end) == truncated {
		f.emit(notePadding)
		return start
	}

	noteStart := len(f.out)
	f.filterPart(f.text[start:end], f.inBrackets, false)
	note := string(f.out[noteStart:])
	startsNoBlock := startsProse.MatchString(note) && !definitionStart.MatchString(note)
	switch {
	case startsNoBlock && twoParts.MatchString(note):
	case f.isListedURL(note): // which may be a definition too
	case startsNoBlock && leadingLink.MatchString(note):
		f.out = slices.Insert(f.out, noteStart+len(leadingLink.FindString(note)), ' ')
	default:
		f.out = slices.Insert(f.out, noteStart, []byte(notePadding)...)
	}
	return end
}

// isListedURL reports whether all of a note is one listed URL, bare or in angle brackets.
func (f *filter) isListedURL(note string) bool {
	url := note
	if strings.HasPrefix(note, "<") && strings.HasSuffix(note, ">") {
		url = note[1 : len(note)-1]
	}
	return isWebAutolink(url) && encodeURL(url) == url && f.policy.linkURL(url) == url
}
