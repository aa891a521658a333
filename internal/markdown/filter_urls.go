package markdown

import (
	"regexp"
	"strings"
)

const simpleHost = `(?:[a-z0-9]+(?:[-.][a-z0-9]+)*)(?::[0-9]+)?` // with its port

// maxSimpleHost is the longest host in which no label can be too long for a renderer to link.
const maxSimpleHost = 63

var (
	// simpleURL matches a URL that every renderer links whole.
	simpleURL = regexp.MustCompile(`\A(?:https?://)?` + simpleHost +
		`(?:/|/(?:[/?]?[-+=&#%]*[A-Za-z0-9]+(?:[._][A-Za-z0-9]+)*)+/?)?\z`) // words, and single marks between them
	// siteAndRest matches a URL that every renderer links at least up to the slash after its host.
	// The rest has no mark of a tag, an address, a formula or code.
	siteAndRest = regexp.MustCompile(`\A(https?://` + simpleHost + `/)([\w/?#&=%+.,:;!~'()*-]*)\z`)
)

// The punctuation after a bare URL.
const (
	leftOutByAll  = ".,:;!?)*"
	leftOutBySome = leftOutByAll + "_~'"
)

// bareURL handles the bare URL at start. A listed one is kept, in angle brackets unless it is
// safe wherever a renderer ends it.
func (f *filter) bareURL(start int) int {
	end := f.bareURLEnd(start)
	written := f.text[start:end]
	wordEnd := f.skip(end, leftOutBySome)
	if f.starved {
		return end
	}

	decoded := decode(written)
	listed := f.policy.bareLinkURL(decoded)
	if listed == "" || f.at(end) == truncated {
		return f.showAsCode(labelForURL(decoded), end)
	}

	isUnchanged := listed == written || listed == "http://"+written
	word := f.text[start:wordEnd]
	switch {
	case !isUnchanged, entity.MatchString(word): // which the punctuation may have completed
	case f.inLink && !strings.Contains(written, "$"):
		return f.keep(start, end)
	case !f.allStartLink(written) || !isSpace(f.at(wordEnd)):
	case f.skip(end, leftOutByAll) == wordEnd && simpleURL.MatchString(written):
		return f.keep(start, end)
	case f.mayEndAnywhere(word):
		f.paragraph.mayCutFormula = f.paragraph.mayCutFormula || f.mayOpenEmphasis(word)
		return f.keep(start, end)
	}
	f.emitAutolink(listed)
	return end
}

// allStartLink reports whether every renderer finds the start of a bare URL that is emitted next.
func (f *filter) allStartLink(url string) bool {
	startIsClear := isSpace(f.last) || oneOf(f.last, "(*")
	return startIsClear && !f.inBrackets && len(hostToShow(url)) <= maxSimpleHost
}

// mayEndAnywhere reports whether a bare URL, with its punctuation, is safe at whatever point of
// its path a renderer ends it: all of its site is listed, and what is left over holds no link.
func (f *filter) mayEndAnywhere(word string) bool {
	groups := siteAndRest.FindStringSubmatch(word)
	if groups == nil {
		return false
	}
	site := groups[1]
	rest := groups[2]
	if f.policy.config.RepairEmphasis && strings.ContainsAny(rest, "~*") {
		return false
	}
	return f.policy.linkURL(site) == site && !mayHoldHost("/"+rest)
}

// mayHoldHost reports whether a renderer could find a host in a part of a URL, read as text.
func mayHoldHost(text string) bool {
	whole := wholeWindow(text)
	for i := range len(text) {
		if text[i] == '.' && (whole.mayStartTLD(i+1, noURL) || whole.isDotOfWWW(i)) {
			return true
		}
	}
	return strings.Contains(text, "//")
}
