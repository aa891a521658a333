package label

// A quote is how a string is closed.
type quote struct {
	mark        string
	backslashes int // before the mark, in a string within a string
}

var quotePairs = [][2]string{{`"""`, `"""`}, {"'''", "'''"}, {`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}, {"「", "」"}, {"«", "»"}, {"„", "“"}, {"&quot;", "&quot;"}}

// openQuote reads the start of a string literal at i, with any prefix such as b, N or @.
func openQuote(r *reader, i int) (q quote, start int, ok bool) {
	const maxPrefix = len("rb")
	i = r.skipAny(i, maxPrefix, "bBrRuUfFNEL@$")
	mark := r.skipBackslashes(i)
	q.backslashes = mark - i
	escape := r.slice(i, mark)
	if q.backslashes > 0 && r.has(mark, `"`+escape+`"`+escape+`"`) {
		q.mark = `"` + escape + `"` + escape + `"`
		return q, mark + len(q.mark), true
	}
	for _, pair := range quotePairs {
		if r.has(mark, pair[0]) {
			q.mark = pair[1]
			return q, mark + len(pair[0]), true
		}
	}
	return quote{}, i, false
}

// startsLiteral reports whether a string literal starts at i.
func startsLiteral(r *reader, i int) bool {
	_, _, ok := openQuote(r, i)
	return ok
}

func (q quote) size() int { return q.backslashes + len(q.mark) }

func (q quote) isTriple() bool { return len(q.mark) >= 3 && isQuote(q.mark[0]) }

// standsAt reports whether the mark, with just its own backslashes, is at i.
func (q quote) standsAt(r *reader, i int) bool {
	return r.skipBackslashes(i) == i+q.backslashes && r.has(i+q.backslashes, q.mark)
}

// inside is the syntax of the string's text.
func (q quote) inside(r *reader, i int) int {
	if q.standsAt(r, i) {
		return q.literalMark(r, i)
	}
	next := r.afterNewline(i)
	isEscapeInText := r.at(i) == '\\' && r.skipBackslashes(i)-i > (q.backslashes+1)/2
	if next > i && !isEscapeInText {
		if q.isTriple() || q.goesOnAt(r, next) {
			return next - i
		}
		return 0
	}
	c, size := r.runeAt(i)
	switch c {
	case 0:
		return 0
	case '\\':
		return q.escape(r, i)
	}
	return size
}

// literalMark returns the size of a mark at i that is part of the text, or 0 if it closes the string.
func (q quote) literalMark(r *reader, i int) int {
	next := i + q.size()
	afterSecond := next + q.size()
	isDoubled := q.standsAt(r, next) && !r.endsLine(afterSecond) && !r.is(afterSecond, ")}]")
	if isDoubled { // as in SQL and YAML
		return 2 * q.size()
	}
	if q.mark != "'" {
		return 0
	}
	if end := r.after(next, `\''`, `\\''`, `"'"'`); end > next { // as a shell needs it
		return end - i
	}
	return 0
}

// escape returns how much of the backslashes at i, and of a mark after them, is text.
func (q quote) escape(r *reader, i int) int {
	count := r.skipBackslashes(i) - i
	if !r.has(i+count, q.mark) {
		return count
	}
	if count < q.backslashes { // an outer string ends
		return 0
	}
	perBackslash := 2 * (q.backslashes + 1)                            // what one in the text has become
	isEscapedTwice := q.mark == "'" && isAlphanumeric(r.at(i+count+1)) // by its own string and one of JSON
	if count%perBackslash == q.backslashes && !isEscapedTwice {
		return count - q.backslashes
	}
	return count + len(q.mark)
}

// goesOnAt reports whether the line at i is more of a wrapped value: a long word, or one that closes the string.
func (q quote) goesOnAt(r *reader, i int) bool {
	const longWord = 40
	end := r.skip(i, longWord, isBase64Byte)
	if end-i == longWord {
		return true
	}
	end = r.after(end, "==", "=")
	return end > i && q.standsAt(r, end) && !isAlphanumeric(r.at(end+q.size()))
}

// skipQuote passes over any quote at i, escaped or not.
func skipQuote(r *reader, i int) int {
	mark := r.skipBackslashes(i)
	if isQuote(r.at(mark)) {
		return mark + 1
	}
	return r.after(i, "”", "’", "&quot;")
}
