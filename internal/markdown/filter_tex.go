package markdown

import (
	"regexp"
	"strings"
)

// emitTeX emits part of one line of a formula, so that it means the same as TeX and has no link
// or tag as markdown. An escape would change the TeX, so a gap goes where text would get one.
// The input goes on at next.
func (f *filter) emitTeX(tex string, next int) {
	var groups texGroups
	pieces := f.math.judge.judge(tex)
	for n, piece := range pieces {
		if piece.isURL {
			f.emit(escapeInnerLinks(withPath(piece.text)))
			continue
		}
		groups = f.emitWithGaps(piece.text, groups)
		if n > 0 && pieces[n-1].isURL {
			f.endURL(pieces[n+1].text, next)
		}
	}
}

// endURL emits a space after a URL in TeX, so that a client without maths links no more than that.
func (f *filter) endURL(followingTeX string, next int) {
	switch {
	case followingTeX != singleDollars.closer:
		f.emit(" ")
	case !f.endsWord(next):
		f.emit(" {}") // a $ after a space is no closer
	}
}

// withPath adds a slash to a URL that ends in its host, so that nothing can lengthen the host.
func withPath(url string) string {
	if originPrefix.FindString(url) == url {
		return url + "/"
	}
	return url
}

// texGroups has an entry for each open brace: the command such as \text that it follows, or "".
type texGroups []string

// gap returns what parts two characters without showing. TeX ignores a space, except in text,
// which is ended and begun again, and in chemistry.
func (g texGroups) gap() string {
	if len(g) == 0 || g[len(g)-1] == "" {
		return " "
	}
	if g[len(g)-1] == `\ce` {
		return "{}"
	}
	return "}" + g[len(g)-1] + "{"
}

var textCommand = regexp.MustCompile(`\\(?:text(?:rm|bf|it|sf|tt|up|md|normal)?|mbox|hbox|ce)\z`)

func (f *filter) emitWithGaps(tex string, groups texGroups) texGroups {
	const longestTextCommand = len(`\textnormal`)
	whole := wholeWindow(tex)
	copied := 0
	for i := 0; i < len(tex); i++ {
		isEscaped := whole.isEscapeAt(i)
		if isEscaped {
			i++
		}
		switch c := tex[i]; {
		case isEscaped:
		case c == '{':
			groups = append(groups, textCommand.FindString(tex[max(0, i-longestTextCommand):i]))
		case c == '}' && len(groups) > 0:
			groups = groups[:len(groups)-1]
		case c == '[':
			f.paragraph.openBrackets++
		case c == ']':
			f.paragraph.openBrackets = max(0, f.paragraph.openBrackets-1)
		case c == '\\' && i == len(tex)-1 && i > 0 && tex[i-1] == '\\':
			f.emit(tex[copied:i], " ") // or goldmark would take the first byte of the next line as escaped
			copied = i
		}
		if whole.needsGapAfter(i, isEscaped) {
			f.emit(tex[copied:i+1], groups.gap())
			copied = i + 1
		}
	}
	f.emit(tex[copied:])
	return groups
}

// needsGapAfter reports whether the byte at i and what follows it could be markup.
func (w *window) needsGapAfter(i int, isEscaped bool) bool {
	next := w.at(i + 1)
	switch w.text[i] {
	case ']':
		return !isEscaped && oneOf(next, "(:")
	case '!':
		return !isEscaped && next == '['
	case '<':
		return isLetter(next) || oneOf(next, "/!?")
	case '@':
		return isWordByte(next) || oneOf(next, `\-_.[`)
	case '/':
		return next == '/' || w.hasPrefixAt(i+1, `\/`)
	case '.':
		return w.mayStartTLD(i+1, noURL) || isEscaped && isWordByte(next)
	case 'w', 'W':
		endsWWW := i >= len("ww") && hasPrefixFold(w.text[i-len("ww"):], "www")
		return endsWWW && (next == '.' || w.hasPrefixAt(i+1, `\.`))
	case '&':
		decoded, length := entityAt(w.text[i:])
		return length > 0 && !strings.ContainsRune("<>&\u00a0", decoded)
	default:
		return false
	}
}
