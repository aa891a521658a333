package markdown

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

const (
	maxLabel       = 1024
	maxBrackets    = 8
	maxDefinitions = 10_000
)

// closingBracket returns the index of the ] for the [ at i, or 0.
func (f *filter) closingBracket(i int) int {
	for j, open := i, 0; j < i+maxLabel && open <= maxBrackets; {
		switch c := f.at(j); {
		case c == '\\' && isPunct(f.at(j+1)):
			j += 2
		case c == '`':
			start := j // marked pairs only single backticks here, and none within inner brackets
			if j = f.spanEnd(j); j == 0 || strings.Contains(f.text[start:j], "``") || open > 1 && strings.ContainsAny(f.text[start:j], "[]") {
				return 0
			}
		case c == '\n' && f.goesOn(f.nextLine(j)):
			j = f.nextLine(j)
		case ends(c):
			return 0
		case c == ']' && open == 1:
			return j
		default:
			open += strings.Count(string(c), "[") - strings.Count(string(c), "]")
			j++
		}
	}
	return 0
}

// opensLabel matches output that a renderer could take for a definition's label.
var opensLabel = regexp.MustCompile(`(?s)\A\[(?:[^\[\]\\]|\\.)*\]:`)

func (f *filter) bracket(i int, startsLine bool) (next int) {
	end := f.closingBracket(i)
	if end == 0 {
		f.emit(`\[`)
		return i + 1
	}
	if startsLine && f.at(end+1) == ':' {
		if next = f.definition(i, end); next > 0 {
			return next
		}
	}
	mark := len(f.out)
	if t, ok := f.inlineTarget(end + 1); ok {
		next = f.link(i, end, t, startsLine)
	} else {
		f.emit("[")
		f.within(i+1, end, false)
		next = f.closer(end)
	}
	if startsLine && opensLabel.MatchString(string(f.out[mark:])+string(f.at(next))) || startsLine && f.at(next) == cut && f.out[mark] == '[' {
		f.out = slices.Insert(f.out, mark, '\\')
	}
	return next
}

func (f *filter) link(i, end int, t target, startsLine bool) int {
	listed := f.policy.Link(t.destination)
	if listed == "" {
		f.unlink(i, end, t.end, startsLine, hostOf(t.destination))
		return t.end
	}
	// A link fails if it holds another, follows a label, or is split between cells.
	text := f.text[i+1 : end]
	certain := f.last != ']' && !f.nested && !strings.ContainsAny(text, "|<\n") && (!strings.Contains(text, "[") || onlyImage.MatchString(text))
	f.emit("[")
	f.within(i+1, end, certain)
	certain = certain && !strings.Contains(text, "[")
	f.emit("](", t.written(listed, certain))
	if !certain && (f.nested || !isSpace(f.at(f.skip(t.end, ".,;:")))) { // read as a bare URL, it must end here
		f.emit(" ")
	}
	f.emit(")")
	return t.end
}

var onlyImage = regexp.MustCompile(`\A!\[[^\[\]]*\]\([^\[\]]*\)\z`)

// unlink emits the text between the brackets at i and end, and names the host. The
// brackets stay, escaped, if without them the text could join what is around it.
func (f *filter) unlink(i, end, next int, startsLine bool, host string) {
	text := f.text[i+1 : end]
	opens := isSpace(f.last) || f.last >= 0x80 || oneOf(f.last, `(["`) || f.last == '*' && text != ""
	if first := strings.TrimLeft(text, "*") + " "; startsLine || f.last == '*' {
		opens = opens && (isLetter(first[0]) || first[0] >= 0xE3 || first[0] >= 0xC3 && first[0] < 0xE0) || startsLine && text == "" && host != ""
	}
	after := f.at(f.skip(next, `.,;:!?)*"`))
	closes := host != "" || isSpace(f.at(next)) || text != "" && isWordy(text[len(text)-1]) && (isSpace(after) || after >= 0xE3 && after != cut && f.at(next) != '.')

	brackets := [2]string{`\[`, `\]`}
	if opens && closes {
		brackets = [2]string{}
	}
	f.emit(brackets[0])
	f.within(i+1, end, false)
	if f.emit(brackets[1]); host != "" {
		if text != "" || brackets[1] != "" {
			f.emit(" ")
		}
		f.emit("(`", host, "`)")
	}
}

// image takes the index of the !. An image by reference is written out inline, since
// renderers differ on which labels are equal.
func (f *filter) image(i int, startsLine bool) int {
	end := f.closingBracket(i + 1)
	if end == 0 {
		f.emit(`!\[`)
		return i + 2
	}
	alt := f.text[i+2 : end]
	t, ok := f.inlineTarget(end + 1)
	if !ok {
		label := alt
		if t.end = end + 1; f.at(end+1) == '[' && f.at(f.until(end+2, "[]")) == ']' {
			t.end = f.until(end+2, "[]") + 1
			if written := f.text[end+2 : t.end-1]; written != "" {
				label = written
			}
		}
		if t.destination, ok = f.definitions[normalLabel(label)]; !ok && t.end == end+1 { // it may be no image at all
			f.emit(`!\[`)
			f.within(i+2, end, false)
			f.emit(`\`)
			return f.closer(end)
		}
	}
	if listed := f.policy.Image(t.destination); ok && listed != "" {
		f.emit("![", plainAlt(alt), "](", t.written(listed, true), ")")
	} else {
		f.unlink(i+1, end, t.end, startsLine, "")
	}
	return t.end
}

var altEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "|", `\|`, "<", "&lt;", "&#", "&amp;#", "`", "", "\r", "", "\n", " ")

// plainAlt leaves nothing in an alt text that could keep the image from being one.
func plainAlt(alt string) string {
	if !strings.ContainsAny(alt, "\\[]|<`\n") && !strings.Contains(alt, "&#") {
		return alt
	}
	return altEscaper.Replace(string(invisible.Clean(decode(alt))))
}

func normalLabel(label string) string {
	return strings.ToUpper(strings.Join(strings.Fields(label), " "))
}

// footnote matches the start of a line that is no link's definition to any renderer.
var footnote = regexp.MustCompile(`\A\[\^[\w-]+\]: +[\pL\pN]+,? +[\pL\pN]`)

// definition handles [label]: destination, or returns 0 if the line is not one.
func (f *filter) definition(i, end int) int {
	label, eol := f.text[i+1:end], f.until(end, "")
	if footnote.MatchString(f.text[i:eol]) {
		f.irregular = true // where there are footnotes, it is a container
		return f.keep(i, end+2)
	}
	t, ok := f.target(end + 2)
	if !ok || t.end != eol || f.at(eol) != '\n' || t.raw == "" || strings.ContainsAny(label, "[]`<\\\n") || strings.TrimSpace(label) == "" {
		return 0
	}
	if _, known := f.definitions[normalLabel(label)]; !known && !f.starved && len(f.definitions) < maxDefinitions {
		if f.definitions == nil {
			f.definitions = map[string]string{}
		}
		f.definitions[normalLabel(label)] = strings.Clone(t.destination)
	}

	// Within a paragraph the line is only text, so all of it must be safe as that too.
	written, host := "", hostOf(t.destination)
	switch listed := f.policy.Link(t.destination); {
	case listed != "":
		written = t.written(listed, false)
	case f.policy.Image(t.destination) != "":
		written = "#"
	case host == "":
		return 0
	default:
		f.emit(`\`)
		if written = "`" + host + "`"; len(f.containers) == 0 && f.at(f.nextLine(eol)) == '[' {
			written += "\n" // or the next definition would be part of this paragraph
		}
	}
	f.emit("[")
	f.within(i+1, end, false)
	f.emit("]: ", written)
	f.irregular = true // to some renderers it is a paragraph, and to others not
	return eol
}
