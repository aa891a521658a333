package markdown

import (
	"strings"
)

// inline handles one piece of text, and returns where the next starts.
func (f *filter) inline(i int) (next int) {
	first := f.startsLine
	f.startsLine = false
	switch c := f.text[i]; {
	case c == '\n':
		if !f.nested {
			f.mode = atLine
		}
		return f.keep(i, i+1)
	case c <= ' ' || c >= 0x7F:
		for next = i + 1; next < len(f.text) && f.text[next] != '\n' && (f.text[next] <= ' ' || f.text[next] >= 0x7F); {
			next++
		}
		return f.keep(i, next)
	case c == '`':
		return f.codeSpan(i)
	case c == '<':
		return f.angle(i, first)
	case c == '[':
		return f.bracket(i, first)
	case c == '!' && f.at(i+1) == '[':
		return f.image(i, first)
	case c == ']':
		return f.closer(i)
	case c == '!':
		return f.keep(i, i+1)
	}
	return f.word(i)
}

// within filters text[from:to], which stands between brackets.
func (f *filter) within(from, to int, inLink bool) {
	text, beyond, wasInLink, wasNested := f.text, f.beyond, f.inLink, f.nested
	f.text, f.beyond, f.inLink, f.nested = text[from:to], '\n', inLink, true
	for i := 0; i < len(f.text) && !f.starved; {
		i = f.inline(i)
	}
	f.text, f.beyond, f.inLink, f.nested = text, beyond, wasInLink, wasNested
}

// closer emits a ] that starts no destination.
func (f *filter) closer(i int) int {
	if f.emit("]"); f.at(i+1) == '(' {
		f.emit(`\(`)
		return i + 2
	}
	return i + 1
}

func (f *filter) inRow() bool { return f.table || f.oneLine && f.paragraph }

// spanEnd returns the end of the code span that starts at i, or 0 unless every
// renderer finds that end.
func (f *filter) spanEnd(i int) int {
	size := f.skip(i, "`") - i
	stops := "`"
	if f.inRow() {
		stops = "`|"
	}
	for j := f.until(i+size, stops); ; j = f.until(j, stops) {
		switch c := f.at(j); {
		case c == '`':
			start := j
			if j = f.skip(j, "`"); j-start == size && f.at(j) != cut {
				return j
			}
		case c == '|' && f.text[j-1] == '\\' && f.text[j-2] != '\\':
			j++
		case c == '\n' && f.goesOn(f.nextLine(j)):
			j = f.nextLine(j)
		default:
			return 0
		}
	}
}

// codeSpan escapes backticks that open no span, so that none can pair with a later one.
func (f *filter) codeSpan(i int) int {
	end := f.spanEnd(i)
	if end == 0 {
		return f.escapeRun(i, f.skip(i, "`"))
	}
	at := i
	for at < end && isMailbox(f.text[at]) {
		at++
	}
	if f.mailbox && at < end && f.text[at] == '@' { // a renderer could take the backtick as part of an address
		f.emit("&#8288;")
	}
	f.fragile = f.fragile || !f.inRow() && strings.Contains(f.text[i:end], "|")
	f.wrapped = f.wrapped || strings.Contains(f.text[i:end], "\n")
	return f.keep(i, end)
}

func (f *filter) escapeRun(from, to int) int {
	f.startsLine = false
	for i := from; i < to; i++ {
		f.emit(`\`, f.text[i:i+1])
	}
	return to
}

// angle handles a <. It writes an entity, which unlike a backslash is safe in HTML too.
func (f *filter) angle(i int, startsLine bool) int {
	if next := f.at(i + 1); !isLetter(next) && !oneOf(next, "/!?") && next != cut {
		return f.keep(i, i+1)
	}
	end := f.until(i+1, "<> \t")
	if f.at(end) == ' ' && strings.EqualFold(f.text[i:end], "<br") {
		end = f.skip(end+1, "/")
	}
	if f.at(end) != '>' {
		f.emit("&lt;")
		return i + 1
	}

	switch inside := f.text[i+1 : end]; {
	case bareTag.MatchString(f.text[i : end+1]):
		f.keep(i, end+1)
		// Alone on a line it would start an HTML block, in which nothing is markdown.
		if eol := f.skip(end+1, " \t"); startsLine && (f.at(eol) == cut || f.at(eol) >= 0x80 || f.at(eol) < ' ' && !f.blankFollows(eol)) {
			f.emit("&#32;")
		}
	case startOfURL(inside) == 0 && !hasPrefixFold(inside, "www.") && hostOf(inside) != "":
		if listed := f.policy.Link(inside); listed != "" {
			f.emit("<", encode(listed), ">")
		} else {
			f.nameHost(hostOf(inside), end+1)
		}
	default:
		f.emit("&lt;")
		return i + 1
	}
	return end + 1
}

func (f *filter) blankFollows(eol int) bool {
	return f.at(eol) == '\n' && f.at(f.nextLine(eol)) == '\n'
}

// nameHost writes a host as code, which no renderer turns into a link. The input
// goes on at next.
func (f *filter) nameHost(host string, next int) {
	if f.last == '`' {
		f.emit(" ")
	}
	if f.emit("`", host, "`"); f.at(next) == '`' || f.at(next) == cut {
		f.emit(" ")
	}
}
