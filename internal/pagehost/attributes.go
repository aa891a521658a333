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
	name := a.name[strings.LastIndexByte(a.name, ':')+1:] // as in xlink:href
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
			return cmp.Or(p.chosenInList(a.value, semicolonSeparated, maybeURL), p.chosenInUnescapedCSS(a.value))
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

func (p *Page) chosenInList(list mixed, item *regexp.Regexp, kind placeKind) Choice {
	for _, match := range item.FindAllStringSubmatchIndex(list.text, -1) {
		span := match[2:]
		for span[0] < 0 { // a group that took no part
			span = span[2:]
		}
		if choice := p.chosenInURL(list.slice(span[0], span[1]), kind); choice != Nothing {
			return choice
		}
	}
	return Nothing
}
