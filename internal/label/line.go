package label

import "strings"

const maxLine = 256 // how much of its line is seen before a label

// A line is what stands before a label on its line.
type line struct {
	before    string // within the innermost string, if the label is in one
	enclosing string // the quotes of the strings that the label is in
	escaped   bool   // a line ends with a backslash and an n
}

func lineBefore(r *reader, at int) line {
	text := r.slice(at-maxLine, at)
	for _, ending := range []string{"\n", "\r", "\x00"} {
		if strings.Contains(text, ending) {
			text = text[strings.LastIndex(text, ending)+1:]
		}
	}
	if !containsAnyByte(text, "\\\"'`") {
		return line{before: text}
	}

	var l line
	var open []openString
	start := 0
	for i := 0; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], `\n`):
			l.escaped = true
			start = i + len(`\n`)
		case isQuote(text[i]):
			open = afterQuote(open, text, i)
		}
	}
	for _, s := range open {
		l.enclosing += s.quote[len(s.quote)-1:]
		l.escaped = true
		start = max(start, s.start)
	}
	if l.escaped && !strings.Contains(l.enclosing, `"`) && strings.Contains(text, `\n`) {
		l.enclosing += `"` // it was opened too far back to see
	}
	l.before = strings.ReplaceAll(text[start:], `\t`, "\t")
	return l
}

// containsAnyByte is [strings.ContainsAny], but much faster for a long text and a few bytes.
func containsAnyByte(text, set string) bool {
	for i := range len(set) {
		if strings.IndexByte(text, set[i]) >= 0 {
			return true
		}
	}
	return false
}

type openString struct {
	quote string // with its backslashes
	start int
}

// afterQuote returns the strings that are open after the quote at i.
func afterQuote(open []openString, text string, i int) []openString {
	firstBackslash := len(strings.TrimRight(text[:i], `\`))
	quote := text[firstBackslash : i+1]
	for n, s := range open {
		if s.quote == quote {
			return open[:n]
		}
	}
	followsWord := i > 1 && isLetter(text[i-1]) && isLetter(text[i-2])
	isApostrophe := quote == "'" && followsWord
	if isApostrophe {
		return open
	}
	return append(open, openString{quote, i + 1})
}

func (l line) isInside(quote byte) bool { return strings.IndexByte(l.enclosing, quote) >= 0 }

// previous returns the last byte before the label that is no space, or NUL.
func (l line) previous() byte {
	text := strings.TrimRight(l.before, " \t")
	if text == "" {
		return 0
	}
	return text[len(text)-1]
}

func (l line) lastWord() string {
	words := strings.Fields(l.before)
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

var settingWords = setOf("export set setx env arg")

// isFirst reports whether the label starts its line, but for a bullet, a comment's sign, a
// listing's number, grep's file name, or a word such as export.
func (l line) isFirst() bool {
	text := strings.Trim(l.before, " \t-+*#>|/;:→0123456789")
	isFileName := strings.HasSuffix(l.before, ":") && !strings.Contains(text, " ")
	return text == "" || isFileName || settingWords[strings.ToLower(text)]
}

func (l line) isIndented() bool {
	isOnlySpace := l.before != "" && l.previous() == 0
	return isOnlySpace || strings.HasSuffix(l.before, "  ")
}

// isInBraces reports whether the label is in a struct as Go prints it.
func (l line) isInBraces() bool { return strings.Count(l.before, "{") > strings.Count(l.before, "}") }
