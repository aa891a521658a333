package ecma

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// The sets of characters that ECMA-262 names, as they are written within a class.
const (
	everything = `\x{0}-\x{10FFFF}`
	lineEnds   = `\x{A}\x{D}\x{2028}\x{2029}`
	digit      = `0-9`
	notDigit   = `\x{0}-\x{2F}\x{3A}-\x{10FFFF}`
	word       = `0-9A-Z_a-z`
	notWord    = `\x{0}-\x{2F}\x{3A}-\x{40}\x{5B}-\x{5E}\x{60}\x{7B}-\x{10FFFF}`
	space      = `\x{9}-\x{D}\x{20}\x{A0}\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}`
	notSpace   = `\x{0}-\x{8}\x{E}-\x{1F}\x{21}-\x{9F}\x{A1}-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E}` +
		`\x{2030}-\x{205E}\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF}`

	nothing = `[^` + everything + `]`
)

var (
	namedSets = map[rune]string{'d': digit, 'D': notDigit, 'w': word, 'W': notWord, 's': space, 'S': notSpace}
	controls  = map[rune]rune{'t': '\t', 'n': '\n', 'v': '\v', 'f': '\f', 'r': '\r'}
)

// A member of a class is one character, or else a set of them.
type member struct {
	char rune
	set  string
}

func (m member) inClass() string {
	if m.set != "" {
		return m.set
	}
	return fmt.Sprintf(`\x{%X}`, m.char)
}

// character returns the atom for one character. No text holds half a surrogate pair.
func character(r rune) string {
	if utf16.IsSurrogate(r) {
		return nothing
	}
	return member{char: r}.inClass()
}

// escapedAtom reads what follows a backslash outside a class.
func (p *parser) escapedAtom() (string, error) {
	if reference := p.backreference(); reference != "" {
		return reference, nil
	}
	p.isLenient = p.isLenient || strings.HasPrefix(p.rest, "-") // which is escaped only within a class
	m, err := p.escape()
	if m.set != "" {
		return "[" + m.set + "]", err
	}
	return character(m.char), err
}

// class reads what follows a [.
func (p *parser) class() (string, error) {
	isNegated := p.take("^")
	var members strings.Builder
	for !p.take("]") {
		text, err := p.classRange()
		if err != nil {
			return "", err
		}
		members.WriteString(text)
	}
	if members.Len() == 0 {
		p.hasEmptyClass = true
		p.isFancy = true
		isNegated = !isNegated
		members.WriteString(everything)
	}
	if isNegated {
		return "[^" + members.String() + "]", nil
	}
	return "[" + members.String() + "]", nil
}

// classRange reads one member of a class, or a range of them.
func (p *parser) classRange() (string, error) {
	low, err := p.classMember()
	if err != nil || strings.HasPrefix(p.rest, "-]") || !p.take("-") {
		return low.inClass(), err
	}
	high, err := p.classMember()
	switch {
	case err != nil:
		return "", err
	case low.set != "" || high.set != "": // as in [\w-.], the hyphen stands for itself
		p.isLenient = true
		p.isFancy = true
		return low.inClass() + character('-') + high.inClass(), nil
	case low.char > high.char:
		return "", errors.New("a range is out of order")
	}
	return low.inClass() + "-" + high.inClass(), nil
}

var posixClass = regexp.MustCompile(`^\[:\^?[a-z]+:\]`)

func (p *parser) classMember() (member, error) {
	switch {
	case p.rest == "":
		return member{}, errors.New("a [ is never closed")
	case posixClass.MatchString(p.rest):
		return member{}, errors.New("ECMA-262 has no classes such as [:alpha:]")
	case p.take(`\b`):
		p.isFancy = true
		return member{char: '\b'}, nil
	case p.take(`\`):
		return p.escape()
	}
	r := p.takeRune()
	p.isFancy = p.isFancy || r == '[' // which opens a class within a class elsewhere
	return member{char: r}, nil
}

var (
	hexEscape      = regexp.MustCompile(`^(?:x([[:xdigit:]]{2})|u([[:xdigit:]]{4})|u\{0*([[:xdigit:]]{1,6})\})`)
	lowSurrogate   = regexp.MustCompile(`^\\u([dD][c-fC-F][[:xdigit:]]{2})`)
	controlEscape  = regexp.MustCompile(`^c([A-Za-z])`)
	octalEscape    = regexp.MustCompile(`^0([0-7]{0,2})`)
	propertyEscape = regexp.MustCompile(`^([pP])\{(?:(?:General_Category|gc|Script|sc)=)?(\w+)\}`)
)

// escape reads what follows a backslash, other than a reference or a word boundary.
func (p *parser) escape() (member, error) {
	if m, ok := p.longEscape(); ok {
		p.isFancy = true
		return m, nil
	}
	if p.rest == "" {
		return member{}, errors.New("it ends in a backslash")
	}
	r := p.takeRune()
	switch {
	case namedSets[r] != "":
		return member{set: namedSets[r]}, nil
	case controls[r] != 0:
		return member{char: controls[r]}, nil
	case r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)):
		return member{}, fmt.Errorf(`\%c is no escape of ECMA-262`, r)
	}
	if !strings.ContainsRune(`^$\.*+?()[]{}|/-`, r) {
		p.isFancy = true
		p.isLenient = true
	}
	return member{char: r}, nil
}

// longEscape reads an escape that gives a character's number, or a Unicode property.
func (p *parser) longEscape() (_ member, ok bool) {
	before := p.rest
	if parts := p.takeMatch(hexEscape); parts != nil {
		r := p.withLowSurrogate(parseRune(parts[1]+parts[2]+parts[3], 16))
		if r > unicode.MaxRune {
			p.rest = before
			return member{}, false
		}
		return member{char: r}, true
	}
	if parts := p.takeMatch(octalEscape); parts != nil {
		p.isLenient = p.isLenient || parts[1] != "" || strings.HasPrefix(p.rest, "8") || strings.HasPrefix(p.rest, "9")
		return member{char: parseRune(parts[0], 8)}, true
	}
	if parts := p.takeMatch(controlEscape); parts != nil {
		const controlCodes = 32 // \cA and \ca are both 1
		return member{char: rune(parts[1][0] % controlCodes)}, true
	}
	if parts := p.takeMatch(propertyEscape); parts != nil {
		name := parts[2]
		if short, isAlias := unicode.CategoryAliases[name]; isAlias {
			name = short
		}
		p.isLenient = p.isLenient || unicode.Categories[name] == nil || strings.Contains(parts[0], "=")
		return member{set: `\` + parts[1] + "{" + name + "}"}, true
	}
	return member{}, false
}

// withLowSurrogate reads the second half of a pair such as \uD83D\uDE00, if r is the first.
func (p *parser) withLowSurrogate(r rune) rune {
	const firstLowSurrogate = 0xDC00
	if !utf16.IsSurrogate(r) || r >= firstLowSurrogate {
		return r
	}
	if parts := p.takeMatch(lowSurrogate); parts != nil {
		return utf16.DecodeRune(r, parseRune(parts[1], 16))
	}
	return r
}

func parseRune(digits string, base int) rune {
	number, _ := strconv.ParseInt(digits, base, 32) // they are at most six
	return rune(number)
}
