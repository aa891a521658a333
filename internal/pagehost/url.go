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
	authored := len(url.authoredPrefix())
	if authored == len(url.text) {
		return Nothing
	}
	fixed := max(authored, p.literalPrefixLength(url.text)) // how much of its start is the author's

	head, hasHost := headOf(url.text)
	if !p.Origins[head] {
		dataInHead := fixed < len(head)
		startsWithData := fixed == 0
		switch {
		case kind == alwaysURL && (dataInHead || startsWithData):
			return Host
		case kind == maybeURL && dataInHead && hasHost:
			return Host
		case kind == maybeURL && startsWithData: // the author has fixed no path
			return Nothing
		}
	}
	if head != "" && !hasHost { // like mailto:, it has no path either
		return Nothing
	}

	if fixed > authored {
		url = url.asAuthored(fixed)
	}
	afterHead := url.slice(len(head), len(url.text))
	dataHoldsPath := authored == 0 || fixed > authored
	if leavesPath(afterHead, dataHoldsPath) {
		return Path
	}
	return Nothing
}

// literalPrefixLength returns the length of the longest literal with which url starts.
func (p *Page) literalPrefixLength(url string) int {
	longest := 0
	for _, literal := range p.Literals {
		if strings.HasPrefix(url, literal) {
			longest = max(longest, len(literal))
		}
	}
	return longest
}

const repairedCharacters = "\t\n\r\\"

var repairedByBrowsers = regexp.MustCompile("[" + regexp.QuoteMeta(repairedCharacters) + "]")

// asBrowserReads makes the repairs of the URL Standard: it trims spaces and control characters,
// drops tabs and line breaks, and takes a backslash for a slash.
func asBrowserReads(url mixed) mixed {
	end := len(strings.TrimRightFunc(url.text, isSpaceOrControl))
	start := end - len(strings.TrimLeftFunc(url.text[:end], isSpaceOrControl))
	url = url.slice(start, end)
	if !strings.ContainsAny(url.text, repairedCharacters) { // far quicker than the search below
		return url
	}
	return url.replaced(repairedByBrowsers, repair)
}

func isSpaceOrControl(r rune) bool { return r <= ' ' }

func repair(found string) string {
	if found == `\` {
		return "/"
	}
	return ""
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

// schemeOf returns a URL's scheme in lower case with its colon, or "".
func schemeOf(url string) string {
	colon := strings.IndexByte(url, ':')
	if colon < 0 {
		return ""
	}
	return strings.ToLower(schemePrefix.FindString(url[:colon+1]))
}

// headOf returns the "head" of a URL: the start of it that decides where it leads. That is
// nothing of a relative URL, the scheme and the authority of most others, and all of one that
// may hold anything, such as a javascript: URL.
func headOf(url string) (head string, hasHost bool) {
	scheme := schemeOf(url)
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
		authorityStart := len(url) - len(authority)
		return url[:authorityStart+length], true
	case scheme != "":
		return url, false
	}
	return "", false
}
