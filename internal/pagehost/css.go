package pagehost

import (
	"regexp"
	"strconv"
	"strings"
)

// cssString has the content of a string, which may be unclosed, in one of its two groups.
const cssString = `"((?:[^"\\]|\\.)*)"?|'((?:[^'\\]|\\.)*)'?`

// cssToken matches a comment, or has in one of its groups a URL or a string.
var cssToken = regexp.MustCompile(`(?is)/\*.*?(?:\*/|\z)` + // a comment
	`|(?:url\(|@import)\s*(?:` + cssString + `)` + // a quoted URL
	`|url\(((?:[^)\\]|\\.)*)` + // an unquoted URL
	`|` + cssString) // any other string

// urlGroups is how many of cssToken's groups are URLs. A string in another place may be one
// too, as in image-set().
const urlGroups = 3

func (p *Page) chosenInCSS(css mixed) Choice {
	if !css.hasData() {
		return Nothing
	}
	for _, match := range cssToken.FindAllStringSubmatchIndex(css.text, -1) {
		group, span := firstGroup(match)
		if isComment := group == 0; isComment {
			continue
		}
		kind := maybeURL
		if group <= urlGroups {
			kind = alwaysURL
		}
		url := css.slice(span.Start, span.End).replaced(cssEscape, unescapeCSS)
		if choice := p.chosenInURL(url, kind); choice != Nothing {
			return choice
		}
	}
	return Nothing
}

// chosenInStyleElement checks the content of a <style>. Within SVG, character references are
// decoded before the CSS is read, so data that can write one can spell any character.
func (p *Page) chosenInStyleElement(css mixed, mayBeInSVG bool) Choice {
	if mayBeInSVG && css.dataHasAny("&") && css.dataHasAny(";#") {
		return Host
	}
	return p.chosenInCSS(css)
}

// chosenInUnescapedCSS is for the attributes of SVG that hold CSS, which html/template
// escapes only as text. There, data could hide a url() with an escape, a string or a comment.
func (p *Page) chosenInUnescapedCSS(css mixed) Choice {
	if css.dataHasAny(`\"'*`) {
		return Host
	}
	return p.chosenInCSS(css)
}

var cssEscape = regexp.MustCompile(`(?s)\\(?:[0-9a-fA-F]{1,6}\s?|.)`)

func unescapeCSS(escape string) string {
	code, err := strconv.ParseInt(strings.TrimSpace(escape[1:]), 16, 32)
	if err != nil {
		return escape[1:]
	}
	return string(rune(code))
}
