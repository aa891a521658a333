package markdown

import "strings"

// Entities that change how a renderer parses the text, and not what it shows.
const (
	wordJoinerEntity = "&#8288;"
	spaceEntity      = "&#32;"
	dollarEntity     = "&#36;"

	// With a backslash instead, these would be the delimiters of a formula.
	openBracketEntity  = "&#91;"
	closeBracketEntity = "&#93;"
	openParenEntity    = "&#40;"
)

// inline handles the one piece of text that starts at i.
func (f *filter) inline(i int) int {
	startsLine := f.startsLine
	f.startsLine = false

	c := f.text[i]
	switch {
	case c == '\n':
		if !f.inBrackets {
			f.mode = atLineStart
		}
		f.math.formulaLeft = max(0, f.math.formulaLeft-1)
		return f.keep(i, i+1)
	case f.math.formulaLeft > 0 && c == '\r':
		f.math.formulaLeft--
		return f.keep(i, i+1)
	case f.math.formulaLeft > 0:
		return f.formulaLine(i, startsLine)
	case !isVisibleASCII(c):
		return f.inertRun(i)
	case c == '`':
		return f.codeSpan(i)
	case c == '<':
		return f.angleBracket(i, startsLine)
	case f.isMathOpenerAt(i):
		return f.mathOpener(i, startsLine)
	case c == '*':
		return f.asterisks(i)
	case c == '~':
		return f.tildes(i)
	case c == '[':
		return f.openingBracket(i, startsLine)
	case c == ']':
		return f.loneClosingBracket(i)
	case c == '!' && f.at(i+1) == '[':
		return f.image(i, startsLine)
	case c == '!':
		return f.keep(i, i+1)
	default:
		return f.word(i)
	}
}

// inertRun keeps a run of white space and of text beyond ASCII, which can start no construct.
func (f *filter) inertRun(start int) int {
	end := start + 1
	for end < len(f.text) && f.text[end] != '\n' && !isVisibleASCII(f.text[end]) {
		end++
	}
	return f.keep(start, end)
}

// codeSpan keeps the code span that starts at i. If there is none it escapes the backticks,
// so that they cannot pair with later ones.
func (f *filter) codeSpan(i int) int {
	end, ok := f.codeSpanEnd(i)
	if !ok || !f.trustsCodeSpan(f.text[i:end]) || f.mayEndLinkText(f.text[i:end]) {
		return f.escapeEach(i, f.skip(i, "`"))
	}
	span := f.text[i:end]
	if f.paragraph.codeMayBeCut || f.mayCutCode(span) {
		f.paragraph.codeMayBeCut = true
		f.paragraph.hasOpener = true
		f.paragraph.hasLooseOpener = true
	}
	if f.afterLocalPart && finishesLocalPart(span) {
		f.emit(wordJoinerEntity) // or a renderer could take the backtick as part of an address
	}
	if !f.inRow() && strings.Contains(span, "|") {
		f.line.spanHasPipe = true
	}
	if strings.Contains(span, "\n") {
		f.line.spanWraps = true
	}
	return f.keep(i, end)
}

// mayEndLinkText reports whether a renderer could pair an open bracket with one in a code span.
func (f *filter) mayEndLinkText(span string) bool {
	depth := f.paragraph.openBrackets
	if depth == 0 {
		return false
	}
	endsText := strings.Contains(span, "](") || strings.Contains(span, "][")
	return strings.Contains(span, "]:") || endsText && (f.inBrackets || !allSkipCodeSpan(span, depth))
}

// finishesLocalPart reports whether s starts like the rest of an email address, up to its @.
func finishesLocalPart(s string) bool {
	for i := range len(s) {
		if !isLocalPartByte(s[i]) {
			return s[i] == '@'
		}
	}
	return false
}

// codeSpanEnd returns the end of the code span that starts at start, and reports whether every
// renderer finds that end.
func (f *filter) codeSpanEnd(start int) (int, bool) {
	stops := "`"
	if f.inRow() {
		stops = "`|" // a row is split into cells before its code is found
	}
	i := f.skip(start, "`")
	markerLength := i - start
	for {
		i = f.until(i, stops)
		c := f.at(i)
		switch {
		case c == '`':
			runEnd := f.skip(i, "`")
			if runEnd-i == markerLength && f.at(runEnd) != truncated {
				return runEnd, true
			}
			i = runEnd
		case c == '|' && f.followsOneBackslash(i):
			i++
		case c == '\n' && f.allContinueParagraph(f.nextLine(i)):
			i = f.nextLine(i)
		default:
			return 0, false
		}
	}
}

// followsOneBackslash reports whether the byte at i is escaped beyond doubt. Renderers differ
// on a longer run of backslashes.
func (w *window) followsOneBackslash(i int) bool {
	return w.text[i-1] == '\\' && w.text[i-2] != '\\'
}

// angleBracket handles a <, which may start a tag or an autolink.
func (f *filter) angleBracket(i int, startsLine bool) int {
	next := f.at(i + 1)
	mayStartTag := isLetter(next) || oneOf(next, "/!?") || next == truncated
	if !mayStartTag {
		return f.keep(i, i+1)
	}

	if end, ok := f.angleBracketsEnd(i); ok {
		if bareTag.MatchString(f.text[i:end]) {
			return f.keepBareTag(i, end, startsLine)
		}
		inside := f.text[i+1 : end-1]
		if isWebAutolink(inside) {
			return f.autolink(inside, end)
		}
		if listed := f.policy.autolinkContactURL(inside); listed != "" {
			return f.contactAutolink(inside, listed, end)
		}
	}
	f.emit("&lt;") // unlike a backslash, an entity is safe within HTML too
	return i + 1
}

// angleBracketsEnd returns the index past the > for the < at i. There may be no space between
// them, but for that of <br />.
func (w *window) angleBracketsEnd(i int) (int, bool) {
	end := w.until(i+1, "<> \t")
	if w.at(end) == ' ' && strings.EqualFold(w.text[i:end], "<br") {
		end = w.skip(end+1, "/")
	}
	return end + 1, w.at(end) == '>'
}

// keepBareTag keeps a harmless tag. Alone on its line it would start an HTML block, in which
// nothing is markdown and so no escape works. A visible space after it prevents that.
func (f *filter) keepBareTag(start, end int, startsLine bool) int {
	f.keep(start, end)
	f.paragraph.mayCutFormula = true
	next := f.skip(end, blanks)
	if startsLine && f.mayStartHTMLBlock(next) {
		f.emit(spaceEntity)
	}
	return end
}

// mayStartHTMLBlock reports whether a tag that is followed by the byte at i could start a
// block that takes in later lines.
func (w *window) mayStartHTMLBlock(i int) bool {
	c := w.at(i)
	if c == '\n' {
		return w.at(w.nextLine(i)) != '\n' // a blank line ends the block at once
	}
	isControl := c < ' '
	return c == truncated || isControl || isNonASCII(c) // any of these may pass for white space
}

// isWebAutolink reports whether the text between angle brackets is a URL with a host.
func isWebAutolink(inside string) bool {
	hasScheme := bareURLIndex(inside) == 0 && !hasPrefixFold(inside, www)
	return hasScheme && hostToShow(inside) != ""
}

// autolink handles a URL in angle brackets, after which the input goes on at next.
func (f *filter) autolink(destination string, next int) int {
	listed := f.policy.linkURL(destination)
	if listed == "" {
		return f.showAsCode(hostToShow(destination), next)
	}
	f.emitAutolink(listed)
	return next
}

func (f *filter) emitAutolink(listed string) {
	f.emit("<", f.apartFromMath(encodeURL(listed)), ">")
}

// contactAutolink handles a listed address or number in angle brackets.
func (f *filter) contactAutolink(inside, listed string, next int) int {
	if listed == mailScheme+inside {
		listed = inside
	}
	f.emit("<", listed, ">")
	return next
}

// showAsCode emits a host as code, which no renderer turns into a link. Spaces keep its
// backticks apart from any others. The input goes on at next.
func (f *filter) showAsCode(host string, next int) int {
	if f.last == '`' {
		f.emit(" ")
	}
	f.emitShown(host)
	if following := f.at(next); following == '`' || following == truncated {
		f.emit(" ")
	}
	return next
}

var shownEscaper = strings.NewReplacer(".", wordJoinerEntity+`\.`, "@", wordJoinerEntity+`\@`)

// emitShown emits a host, an address or a number as code, unless a client may take code for text.
func (f *filter) emitShown(shown string) {
	if f.paragraph.codeMayBeCut {
		f.emit(wordJoinerEntity, shownEscaper.Replace(shown), wordJoinerEntity)
		return
	}
	f.emit("`", shown, "`")
}
