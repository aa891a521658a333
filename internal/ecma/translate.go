package ecma

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxSourceBytes = 64 << 10
	maxGroupDepth  = 100
	// maxPlainCount is the largest count that [IsPlain] allows. Providers refuse "large" ones.
	maxPlainCount = 100
)

// A translation is a pattern in which each character and class is spelt out, so that its meaning
// does not depend on an engine's own idea of \s, \w, a dot or $.
type translation struct {
	text              string
	needsBacktracking bool
	isFancy           bool // see [IsPlain]
	isLenient         bool // see [IsStandard]
}

// Only for word boundaries do the engines need different text, since regexp2's know every script.
// The translation has a backslash nowhere else before these letters.
var asciiBoundaries = strings.NewReplacer(
	`\b`, `(?:(?<=[`+word+`])(?![`+word+`])|(?<![`+word+`])(?=[`+word+`]))`,
	`\B`, `(?:(?<=[`+word+`])(?=[`+word+`])|(?<![`+word+`])(?![`+word+`]))`,
)

func (t translation) forGo() string { return t.text }

func (t translation) forRegexp2() string { return asciiBoundaries.Replace(t.text) }

// A parser reads a pattern by recursive descent. Each method returns the translation of what it has read.
type parser struct {
	translation
	rest  string
	depth int

	groups []string // the name of each capturing group so far, or ""
	// allGroups and referenced come from a first reading, since a reference may precede its group.
	allGroups  []string
	referenced []int
	isFirst    bool
	references []string // by number or name, as the first reading met them

	readsBackwards bool // within a lookbehind
	hasEmptyClass  bool
}

func translate(source string) (translation, error) {
	if len(source) > maxSourceBytes {
		return translation{}, fmt.Errorf("it is longer than %d bytes", maxSourceBytes)
	}
	first := &parser{rest: source, isFirst: true}
	t, err := first.pattern()
	if err != nil || first.references == nil {
		return t, err
	}

	second := &parser{rest: source, allGroups: first.groups}
	for _, reference := range first.references {
		number := second.groupNumber(reference)
		if number == 0 {
			return translation{}, fmt.Errorf("there is no group %s to refer to", reference)
		}
		second.referenced = append(second.referenced, number)
	}
	slices.Sort(second.referenced)
	second.referenced = slices.Compact(second.referenced)
	return second.pattern()
}

func (p *parser) pattern() (translation, error) {
	text, err := p.alternatives()
	if err == nil && p.rest != "" {
		err = errors.New("a ) closes no group")
	}
	p.text = text
	return p.translation, err
}

// take reads prefix if it comes next.
func (p *parser) take(prefix string) bool {
	rest, found := strings.CutPrefix(p.rest, prefix)
	p.rest = rest
	return found
}

// takeMatch reads what an anchored expression matches, and returns its groups, or nil.
func (p *parser) takeMatch(re *regexp.Regexp) []string {
	groups := re.FindStringSubmatch(p.rest)
	if groups != nil {
		p.rest = p.rest[len(groups[0]):]
	}
	return groups
}

func (p *parser) takeRune() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) alternatives() (string, error) {
	var text strings.Builder
	for p.rest != "" && p.rest[0] != ')' {
		if p.take("|") {
			text.WriteByte('|')
			continue
		}
		term, err := p.term()
		if err != nil {
			return "", err
		}
		text.WriteString(term)
	}
	return text.String(), nil
}

var lookaroundStart = regexp.MustCompile(`^\(\?<?[=!]`)

// term reads an assertion, or an atom with its quantifier.
func (p *parser) term() (string, error) {
	switch {
	case p.take("^"):
		return `\A`, nil
	case p.take("$"):
		return `\z`, nil
	case p.take(`\b`):
		p.isFancy = true
		return `\b`, nil
	case p.take(`\B`):
		p.isFancy = true
		return `\B`, nil
	}
	groupsBefore := len(p.groups)
	isLookaround := lookaroundStart.MatchString(p.rest)
	atom, err := p.atom()
	if err != nil {
		return "", err
	}
	quantifier, err := p.quantifier()
	if quantifier == "" {
		return atom, err
	}
	p.isLenient = p.isLenient || isLookaround
	return p.forgettingGroups(atom, groupsBefore) + quantifier, err
}

var counted = regexp.MustCompile(`^\{([0-9]+)(,?)([0-9]*)\}`)

func (p *parser) quantifier() (string, error) {
	var quantifier string
	var err error
	if p.rest != "" && strings.ContainsRune("*+?", rune(p.rest[0])) {
		quantifier = string(p.takeRune())
	} else if parts := p.takeMatch(counted); parts != nil {
		quantifier, err = p.counts(parts[1], parts[2], parts[3])
	}
	if quantifier != "" && p.take("?") {
		p.isFancy = true
		quantifier += "?"
	}
	return quantifier, err
}

// counts rewrites {least,most}, since Go reads one with a leading zero as text.
func (p *parser) counts(least, comma, most string) (string, error) {
	low, err := strconv.Atoi(least)
	high := low
	if err == nil && most != "" {
		high, err = strconv.Atoi(most)
		most = strconv.Itoa(high)
	}
	if err != nil || high < low {
		return "", errors.New("a count is out of order, or too large")
	}
	p.isFancy = p.isFancy || high > maxPlainCount
	return "{" + strconv.Itoa(low) + comma + most + "}", nil
}

func (p *parser) atom() (string, error) {
	switch {
	case p.take("."):
		return `[^` + lineEnds + `]`, nil
	case p.take("["):
		return p.class()
	case p.take("("):
		return p.group()
	case p.take(`\`):
		return p.escapedAtom()
	case strings.ContainsRune("*+?", rune(p.rest[0])), counted.MatchString(p.rest):
		return "", errors.New("a quantifier has nothing to repeat")
	case p.rest[0] == ']' && p.hasEmptyClass:
		return "", errors.New(`a ] that opens a class must be written \]`) // as other dialects allow
	}
	r := p.takeRune()
	if strings.ContainsRune("{}]", r) {
		p.isFancy = true
		p.isLenient = true
	}
	return character(r), nil
}

var groupName = regexp.MustCompile(`^<([\pL_$][\pL\pN_$]*)>`)

// group reads what follows a (.
func (p *parser) group() (string, error) {
	wasBackwards := p.readsBackwards
	opening, err := p.groupOpening()
	if err != nil {
		return "", err
	}
	p.depth++
	if p.depth > maxGroupDepth {
		return "", fmt.Errorf("groups are nested more than %d deep", maxGroupDepth)
	}
	inner, err := p.alternatives()
	p.depth--
	p.readsBackwards = wasBackwards
	if err == nil && !p.take(")") {
		err = errors.New("a ( is never closed")
	}
	return opening + inner + ")", err
}

func (p *parser) groupOpening() (string, error) {
	if p.take("?:") {
		return "(?:", nil
	}
	for _, lookaround := range []string{"?=", "?!", "?<=", "?<!"} {
		if p.take(lookaround) {
			p.needsBacktracking = true
			p.readsBackwards = strings.Contains(lookaround, "<")
			return "(" + lookaround, nil
		}
	}

	name := ""
	if p.take("?") {
		parts := p.takeMatch(groupName)
		if parts == nil {
			return "", errors.New("a (? starts no group that ECMA-262 has")
		}
		name = parts[1]
		p.isLenient = p.isLenient || slices.Contains(p.groups, name)
		p.isFancy = true
	}
	p.groups = append(p.groups, name)
	if _, isReferenced := slices.BinarySearch(p.referenced, len(p.groups)); isReferenced {
		return fmt.Sprintf("(?<g%d>", len(p.groups)), nil
	}
	return "(?:", nil
}
