package label

import (
	"strings"

	"github.com/sinksafe/sinksafe/internal/placeholder"
)

// A container is a map whose label gives its members away: "secrets": {"db": "…"}.
type container struct {
	site
	holds     contents
	isSection bool // of INI or TOML
}

// Contents says which of a container's members are secrets.
type contents int

const (
	someSecrets    contents = iota // those that look like one
	onlySecrets                    // all
	encodedSecrets                 // those in base64
)

// settingWordsInMap end the names of the members that configure secrets, besides describingWords.
var settingWordsInMap = setOf(`region port email account project bucket namespace model description title tenant role profile domain server image date created updated
	store backend engine driver vault client integrity commit rev revision etag uid uuid`)

// namesMany reports whether the label is a plural such as secrets or api_keys.
func (n name) namesMany() bool {
	text := strings.ToLower(n.text)
	isPlural := strings.HasSuffix(text, "s") && !strings.HasSuffix(text, "ss")
	isPasswordOrSecret := n.kind == Password || n.kind == Secret
	return isPlural && isPasswordOrSecret && n.strength >= medium
}

// open starts on the members, if a map follows the label.
func (c container) open(r *reader, at int) outcome {
	sign := r.skipSpaces(at)
	end := r.after(sign, "=>", ":=", "=", ":")
	start := r.skipSpaces(end)
	if strings.HasSuffix(strings.ToLower(c.text), "credentials") {
		c.strength = strong
	}
	c.isSection = c.before == "[" && r.at(at-1) == ']' && r.endsLine(sign)
	switch {
	case c.isSection:
		return outcome{resume: sign, next: c.readLine}
	case end == sign:
		return outcome{}
	case r.at(start) == '{', r.at(start) == '[' && c.strength == strong:
		return outcome{resume: start + 1, next: c.inBraces(1)}
	case r.at(sign) == ':' && c.isFirst() && endsYAMLLine(r, start):
		return outcome{resume: start, next: c.skipLine}
	}
	return outcome{}
}

// endsYAMLLine reports whether no more than a comment stands from i on.
func endsYAMLLine(r *reader, i int) bool { return r.endsLine(i) || r.at(i) == '#' }

// readKey reads a member's name and its sign. It returns where the value starts.
func readKey(r *reader, at int) (key string, value int, ok bool) {
	start := skipQuote(r, at)
	end := r.skip(start, maxWord, isKeyByte)
	sign := r.skipSpaces(skipQuote(r, end))
	value = r.after(sign, "=>", "=", ":")
	return r.slice(start, end), r.skipSpaces(value), end > start && value > sign
}

// take masks a member's value, or passes over it.
func (c container) take(r *reader, key string, value extent, then step) outcome {
	if !r.needsMore && c.isSecret(key, value.text(r)) {
		return value.masked(c.kind, then)
	}
	return value.skipped(then)
}

func (c container) isSecret(key, text string) bool {
	switch c.holds {
	case onlySecrets:
		return strings.ContainsFunc(text, isLetterOrDigit) && !isStandIn(text)
	case encodedSecrets:
		return isEncoded(text)
	}
	words := placeholder.Words(key)
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	if describingWords[last] || settingWordsInMap[last] {
		return false
	}
	if _, own := classify(key, ""); own >= c.strength { // it is read as a label
		return false
	}
	n := c.name
	if n.strength == strong {
		n.kind = Password // any of them may be one
	}
	return !isCode(text) && n.givesAway(text, hinted)
}

// isStandIn reports whether text is a blank, a keyword or a tutorial's sample.
func isStandIn(text string) bool {
	return placeholder.IsBlank(text) || isCommon(text) || placeholder.IsSample(text)
}

// inBraces returns the step that reads the next token of a map in braces.
func (c container) inBraces(depth int) step {
	return func(r *reader, at int) outcome {
		next := r.skipToText(r.after(at, ","))
		switch {
		case next > at:
			return outcome{resume: next, next: c.inBraces(depth)}
		case r.hasAny(at, "#", "//"):
			return restOfLine(r, at).skipped(c.inBraces(depth))
		case r.is(at, "{[("):
			return outcome{resume: at + 1, next: c.inBraces(depth + 1)}
		case r.is(at, "}])") && depth > 1:
			return outcome{resume: at + 1, next: c.inBraces(depth - 1)}
		}
		return c.readMember(r, at, depth)
	}
}

// readMember reads a member of a map in braces, or an item of a list there.
func (c container) readMember(r *reader, at, depth int) outcome {
	key, value, isMember := readKey(r, at)
	if !isMember {
		key = ""
		value = at
	}
	q, start, quoted := openQuote(r, value)
	if quoted {
		return c.take(r, key, measure(r, start, q.inside), c.afterString(q, depth))
	}
	end := r.skip(value, maxWord, isPathByte)
	if !isMember && !isDigit(r.at(at)) {
		return outcome{}
	}
	word := r.slice(value, end)
	couldBeVariable := !isOpaque(word) && !strings.Contains(word, "-")
	if !couldBeVariable && r.is(end, ",} ") {
		return c.take(r, key, extent{start: value, end: end}, c.inBraces(depth))
	}
	return outcome{resume: end, next: c.inBraces(depth)}
}

func (c container) afterString(q quote, depth int) step {
	return func(r *reader, at int) outcome {
		if !q.standsAt(r, at) {
			return outcome{}
		}
		return outcome{resume: r.after(at+q.size(), ":"), next: c.inBraces(depth)}
	}
}

func restOfLine(r *reader, at int) extent { return measure(r, at, until((*reader).endsLine)) }

// skipLine goes on to the next line.
func (c container) skipLine(r *reader, at int) outcome { return restOfLine(r, at).skipped(c.readLine) }

// readLine reads the line that follows a line ending, if it is in the section or is indented more than the label.
func (c container) readLine(r *reader, at int) outcome {
	lineStart := r.afterNewline(at)
	start, depth := skipMargin(r, lineStart)
	switch {
	case lineStart == at:
		return outcome{}
	case r.endsLine(start), r.is(start, "#;"):
		return outcome{resume: start, next: c.skipLine}
	case !c.isSection && depth <= len(c.before):
		return outcome{}
	}
	key, value, isMember := readKey(r, start)
	switch {
	case c.isSection && !isMember:
		return outcome{}
	case !isMember, r.at(value) == '#', !c.isSection && !isSpace(r.at(value-1)):
		return outcome{resume: start, next: c.skipLine}
	}
	return c.take(r, key, c.measureScalar(r, value, depth), c.skipLine)
}

// skipMargin passes over indentation, bullets, a diff's sign and a listing's number.
func skipMargin(r *reader, at int) (end, width int) {
	for end = at; width < maxGap; width++ {
		next := r.afterEscape(end, "t")
		if r.is(end, " \t+-0123456789") {
			next = end + 1
		}
		if next == end {
			break
		}
		end = next
	}
	return end, width
}

// measureScalar measures a value of YAML whose key is indented by depth.
func (c container) measureScalar(r *reader, at, depth int) extent {
	if q, start, quoted := openQuote(r, at); quoted {
		return measure(r, start, q.inside)
	}
	if r.is(at, "|>") {
		if start, ok := nextIndented(r, r.after(at+1, "-", "+"), depth); ok {
			return measure(r, start, c.block(depth))
		}
	}
	return measure(r, at, until(func(r *reader, i int) bool {
		next := r.skipSpaces(i)
		if r.endsLine(next) {
			return true
		}
		startsComment := next > i && r.at(next) == '#'
		return startsComment || c.closesString(r, i)
	}))
}
