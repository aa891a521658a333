package mermaid

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const wordJoiner = "\u2060"

// A line is one line of a diagram, with the changes that it is to get.
type line struct {
	policy Policy
	text   string
	// views are the ways in which Mermaid may come to read the text. The first is as written.
	views    []view
	approved []bool       // for each byte of text
	edits    map[int]edit // by where they start
}

type edit struct {
	end  int
	with string
}

// A span is a range of bytes in a line's text.
type span struct{ start, end int }

func newLine(policy Policy, text string) *line {
	return &line{policy: policy, text: text, views: viewsOf(text), approved: make([]bool, len(text))}
}

// written returns the text with each byte in its place, and all white space as spaces.
func (l *line) written() string { return l.views[0].text }

// approve exempts a span from every trigger.
func (l *line) approve(s span) {
	for i := s.start; i < s.end; i++ {
		l.approved[i] = true
	}
}

// approveAll approves the first group of each match of a harmless form.
func (l *line) approveAll(form *regexp.Regexp) {
	for _, match := range form.FindAllStringSubmatchIndex(l.written(), -1) {
		l.approve(group(match, 1))
	}
}

func (l *line) replace(s span, with string) {
	if l.edits == nil {
		l.edits = map[int]edit{}
	}
	l.edits[s.start] = edit{end: s.end, with: with}
}

// String returns the line with its changes.
func (l *line) String() string {
	if len(l.edits) == 0 {
		return l.text
	}
	var out strings.Builder
	for i := 0; i < len(l.text); {
		if change, ok := l.edits[i]; ok {
			out.WriteString(change.with)
			i = change.end
		} else {
			out.WriteByte(l.text[i])
			i++
		}
	}
	return out.String()
}

// A trigger is a shape of text that can lead to a URL.
type trigger struct {
	// needs has characters of which a match has one. It spares most lines the pattern.
	needs string
	// pattern has the character to defuse at the start of the first group that takes part.
	pattern *regexp.Regexp
}

func newTrigger(needs, pattern string) trigger {
	return trigger{needs: needs, pattern: regexp.MustCompile(`(?i)` + pattern)}
}

// find returns where in a text the trigger's characters are. Each search goes on after the last
// group, so that no match can hide another.
func (t trigger) find(text string) []int {
	if !strings.ContainsAny(text, t.needs) {
		return nil
	}
	var places []int
	for from := 0; from < len(text); {
		match := t.pattern.FindStringSubmatchIndex(text[from:])
		if match == nil {
			break
		}
		found := firstGroup(match).shifted(from)
		places = append(places, found.start)
		from = found.end
	}
	return places
}

// defuse defuses the triggers, in every view.
func (l *line) defuse(triggers ...trigger) { l.defuseWithin(l.all(), triggers...) }

// defuseWithin defuses the triggers that stand in any of the spans, in every view.
func (l *line) defuseWithin(spans []span, triggers ...trigger) {
	for _, v := range l.views {
		l.defuseIn(v, spans, triggers...)
	}
}

// defuseAsWritten is for the triggers that count before anything is decoded.
func (l *line) defuseAsWritten(spans []span, triggers ...trigger) {
	l.defuseIn(l.views[0], spans, triggers...)
}

func (l *line) defuseIn(v view, spans []span, triggers ...trigger) {
	for _, t := range triggers {
		for _, i := range t.find(v.text) {
			if slices.ContainsFunc(spans, v.sources[i].startsIn) {
				l.defuseAt(v, i)
			}
		}
	}
}

func (l *line) all() []span { return l.from(0) }

func (l *line) from(start int) []span { return []span{{start, len(l.text)}} }

// defuseAt defuses the character at i in a view, unless it is approved.
func (l *line) defuseAt(v view, i int) {
	source := v.sources[i]
	if l.approved[source.start] {
		return
	}
	r, _ := utf8.DecodeRuneInString(v.text[i:])
	if unicode.IsLetter(r) {
		l.replace(source, string(r)+wordJoiner)
	} else {
		l.replace(source, string(twin(r)))
	}
}

// twin returns the full-width form of a mark of ASCII, which means nothing to Mermaid, HTML or CSS.
func twin(r rune) rune {
	const toFullWidth = '！' - '!'
	if r < unicode.MaxASCII && (unicode.IsPunct(r) || unicode.IsSymbol(r)) {
		return r + toFullWidth
	}
	return r
}

// group returns the span of a match's nth group. It starts at -1 if that took no part.
func group(match []int, n int) span { return span{match[2*n], match[2*n+1]} }

func firstGroup(match []int) span {
	for n := 1; 2*n < len(match); n++ {
		if s := group(match, n); s.start >= 0 {
			return s
		}
	}
	return group(match, 0)
}

func (s span) shifted(by int) span { return span{s.start + by, s.end + by} }

// slice returns a part of the line as written.
func (l *line) slice(s span) string { return l.written()[s.start:s.end] }

func (s span) startsIn(other span) bool { return other.start <= s.start && s.start < other.end }
