package pagehost

import (
	"regexp"
	"slices"
	"strings"
)

// A placeKind says how sure it is that a text is taken as a URL.
type placeKind int

const (
	// alwaysURL is a place that no data may start, even with a harmless value. So a template
	// that is open to a hostile string fails on the first ordinary one.
	alwaysURL placeKind = iota
	// maybeURL is a place that holds other text too, so only a value with a host counts.
	maybeURL
)

func (p *Page) chosenInURL(written mixed, kind placeKind) Choice {
	url := asBrowserReads(written)
	authored := len(url.authored())
	if authored == len(url.text) {
		return Nothing
	}
	fixed := authored
	for _, literal := range p.Literals {
		if len(literal) > fixed && strings.HasPrefix(url.text, literal) {
			fixed = len(literal)
		}
	}
	head, hasHost := headOf(url.text)
	switch {
	case p.Origins[head]:
	case kind == maybeURL && hasHost && fixed < len(head):
		return Host
	case kind == maybeURL && fixed == 0:
		return Nothing
	case kind == alwaysURL && (fixed == 0 || fixed < len(head)):
		return Host
	}
	if head != "" && !hasHost { // it has no path either
		return Nothing
	}
	dataHoldsPath := authored == 0 || fixed > authored
	if leavesPath(url.asAuthored(fixed).slice(len(head), len(url.text)), dataHoldsPath) {
		return Path
	}
	return Nothing
}

var browserRepairs = regexp.MustCompile(`[\t\n\r\\]`)

func asBrowserReads(url mixed) mixed {
	isTrimmed := func(r rune) bool { return r <= ' ' }
	untilEnd := strings.TrimRightFunc(url.text, isTrimmed)
	start := len(untilEnd) - len(strings.TrimLeftFunc(untilEnd, isTrimmed))
	return url.slice(start, len(untilEnd)).replaced(browserRepairs, func(found string) string {
		if found == `\` {
			return "/"
		}
		return ""
	})
}

var (
	schemePrefix = regexp.MustCompile(`\A[a-zA-Z][a-zA-Z0-9+.-]*:`)
	// inertData matches the start of a data URL whose content can load nothing.
	inertData = regexp.MustCompile(`(?i)\Adata:(?:image/(?:png|jpeg|gif|webp|avif)|(?:audio|video|font)/\w+|text/(?:plain|csv|calendar)|application/(?:json|octet-stream))[;,]`)

	// After one of these a browser reads a host, however many slashes there are.
	specialSchemes = []string{"http:", "https:", "ws:", "wss:", "ftp:", "file:"}
	// These load nothing. At most they open a draft, or dial, once the reader agrees.
	hostlessSchemes = []string{"mailto:", "tel:", "sms:", "geo:", "cid:"}
)

// headOf returns the start of a URL that decides where it leads: nothing of a relative one,
// the scheme and the authority of most others, and all of one that may hold anything.
func headOf(url string) (head string, hasHost bool) {
	scheme := strings.ToLower(schemePrefix.FindString(url))
	rest := url[len(scheme):]
	switch {
	case slices.Contains(hostlessSchemes, scheme):
		return url[:len(scheme)], false
	case scheme == "data:" && inertData.MatchString(url):
		return inertData.FindString(url), false
	case scheme == "data:", scheme == "javascript:":
		return url, true
	case slices.Contains(specialSchemes, scheme), strings.HasPrefix(rest, "//"):
		authority := strings.TrimLeft(rest, "/")
		length := strings.IndexAny(authority, "/?#")
		if length < 0 {
			return url, true
		}
		return url[:len(url)-len(authority)+length], true
	case scheme != "":
		return url, false
	}
	return "", false
}
