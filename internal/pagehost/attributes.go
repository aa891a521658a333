package pagehost

import (
	"cmp"
	"regexp"
	"strings"
)

// In each of these, the group of every match is a URL.
var (
	spaceSeparated     = regexp.MustCompile(`(\S+)`)
	semicolonSeparated = regexp.MustCompile(`([^;]+)`)
	// A comma within a URL is part of it. After the URL, one outside parentheses ends the candidate.
	srcsetCandidate = regexp.MustCompile(`[\s,]*(\S*[^\s,])(?:,+|(?:[^,(]|\([^)]*\)?)*)`)
)

// refreshTarget has the URL in one of its groups.
var refreshTarget = regexp.MustCompile(`(?is)\A\s*[\d.]*\s*[;,]?\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))`)

var (
	// readByScripts matches the attributes in which libraries expect a URL.
	readByScripts = regexp.MustCompile(`-(?:src|href|url|uri|poster|background|bg)\z|(?:\A|-)hx-(?:get|post|put|patch|delete)\z`)
	// readByPreviews matches the names of the metadata that a link's preview loads.
	readByPreviews = regexp.MustCompile(`(?:image|video|audio|player|stream|url|:src)\z`)
)

func (p *Page) chosenInAttribute(tag element, a attribute) Choice {
	namespaceEnd := strings.LastIndexByte(a.name, ':') + 1 // as in xlink:href
	name := a.name[namespaceEnd:]
	switch name {
	case "href", "src", "action", "formaction", "poster", "background", "data", "base",
		"codebase", "classid", "manifest", "icon", "longdesc", "lowsrc", "dynsrc", "profile":
		return p.chosenInURL(a.value, alwaysURL)
	case "ping", "archive", "attributionsrc":
		return p.chosenInList(a.value, spaceSeparated, alwaysURL)
	case "srcset", "imagesrcset", "data-srcset":
		return p.chosenInList(a.value, srcsetCandidate, alwaysURL)
	case "srcdoc": // its data would be read as HTML
		return Host
	case "style":
		return p.chosenInCSS(a.value)
	case "fill", "stroke", "filter", "mask", "clip-path", "cursor", "marker", "marker-start", "marker-mid", "marker-end":
		return p.chosenInUnescapedCSS(a.value)
	case "to", "from", "by", "values": // an SVG animation can set any other attribute
		if tag.name == "set" || tag.name == "animate" {
			asURLs := p.chosenInList(a.value, semicolonSeparated, maybeURL)
			asCSS := p.chosenInUnescapedCSS(a.value)
			return cmp.Or(asURLs, asCSS)
		}
	case "content":
		if tag.name == "meta" {
			return p.chosenInMeta(tag, a.value)
		}
	case "value":
		if tag.name == "param" {
			return p.chosenInURL(a.value, maybeURL)
		}
	}
	if strings.Contains(name, "-") && readByScripts.MatchString(name) {
		return p.chosenInURL(a.value, maybeURL)
	}
	return Nothing
}

func (p *Page) chosenInMeta(tag element, content mixed) Choice {
	if tag.keyword("http-equiv") == "refresh" {
		return p.chosenInList(content, refreshTarget, alwaysURL)
	}
	name := cmp.Or(tag.keyword("property"), tag.keyword("name"), tag.keyword("itemprop"))
	if readByPreviews.MatchString(name) {
		return p.chosenInURL(content, maybeURL)
	}
	return Nothing
}

// chosenInList checks each URL that item finds in list.
func (p *Page) chosenInList(list mixed, item *regexp.Regexp, kind placeKind) Choice {
	for _, match := range item.FindAllStringSubmatchIndex(list.text, -1) {
		_, url := firstGroup(match)
		if choice := p.chosenInURL(list.slice(url.Start, url.End), kind); choice != Nothing {
			return choice
		}
	}
	return Nothing
}

// firstGroup takes the indexes of a match. It returns the number and the span of the first
// group that took part in it, or 0 if none did.
func firstGroup(match []int) (int, Span) {
	for group := 1; 2*group < len(match); group++ {
		span := Span{Start: match[2*group], End: match[2*group+1]}
		if span.Start >= 0 {
			return group, span
		}
	}
	return 0, Span{}
}
