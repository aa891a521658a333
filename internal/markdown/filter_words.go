package markdown

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// maxWordBytes is how much of a word one step reads. Of a longer word it emits only half of
// this, so that the start of a URL is never split between steps.
const maxWordBytes = 512

// noURL stands for the index of a bare URL, in a word that has none.
const noURL = -1

// word handles a run of visible ASCII that holds no other construct. A renderer could still
// find a link in it: a bare URL, a host name or an email address.
func (f *filter) word(start int) int {
	end, mayHoldLink := f.scanWord(start)
	stop := end // of what this step emits
	if end >= start+maxWordBytes {
		stop = start + maxWordBytes/2
	}
	if f.mayOpenEmphasis(f.text[start:end]) {
		f.paragraph.mayCutFormula = true
	}
	if !mayHoldLink || f.starved {
		return f.keep(start, stop)
	}

	urlStart := f.bareURLInWord(start, end)
	if urlStart != noURL {
		end = urlStart
		stop = min(stop, urlStart)
	}
	if decoded := decode(f.text[start:end]); decoded != f.text[start:end] {
		if encoded, ok := encodedURLIn(decoded); ok {
			return f.showAsCode(labelForURL(encoded), end)
		}
		if hasMathOpener(decoded) || strings.HasSuffix(decoded, `\`) {
			f.paragraph.hasOpener = true
		}
	} else if strings.Contains(decoded, `\begin`) {
		f.paragraph.hasOpener = true
	}

	next := f.escapeLinkTriggers(start, stop, urlStart)
	if next != urlStart {
		return next
	}
	if endsInLoneBackslash(f.text[start:next]) {
		f.emit(`\`) // or it would escape the first byte of what stands for the URL
	}
	return f.bareURL(urlStart)
}

// mayOpenEmphasis reports whether a word has an underscore that follows no letter or digit.
func (f *filter) mayOpenEmphasis(word string) bool {
	previous := f.last
	for i := range len(word) {
		if word[i] == '_' && !isAlnum(previous) {
			return true
		}
		previous = word[i]
	}
	return false
}

// scanWord returns the end of the word at start, and reports whether the word has a byte
// without which no link can be written.
func (w *window) scanWord(start int) (int, bool) {
	mayHoldLink := false
	for end := start; ; end++ {
		c := w.at(end)
		if end >= start+maxWordBytes || !isVisibleASCII(c) {
			return end, mayHoldLink
		}
		switch c {
		case '`', '<', '[', ']', '!', '$', '*', '~': // another construct starts
			return end, mayHoldLink
		case '.', ':', '/', '@', '&':
			mayHoldLink = true
		case '\\':
			if w.isMathOpenerAt(end) {
				return end, mayHoldLink
			}
			mayHoldLink = true
			if w.isEscapeAt(end) {
				end++
			}
		}
	}
}

// bareURLInWord returns the index of the first bare URL in a word, or noURL.
func (w *window) bareURLInWord(start, end int) int {
	end = min(end+1, len(w.text)) // the host may start with the next byte, beyond ASCII
	offset := bareURLIndex(w.text[start:end])
	if offset < 0 {
		return noURL
	}
	return start + offset
}

// encodedURLIn finds a URL that escapes or entities hid in a word, as in &#104;ttps://. Some
// renderers look for URLs after they have decoded the text.
func encodedURLIn(decoded string) (string, bool) {
	i := bareURLIndex(decoded + "a") // the host may start after the word
	if i < 0 {
		return "", false
	}
	return decoded[i:], true
}

func endsInLoneBackslash(s string) bool {
	count := len(s) - len(strings.TrimRight(s, `\`))
	return count%2 == 1
}

// escapeLinkTriggers emits text[from:to] with a backslash wherever a renderer might find an
// email address or a link with no scheme. That changes nothing that is shown.
func (f *filter) escapeLinkTriggers(from, to, urlStart int) int {
	i := from
	for i < to {
		switch f.text[i] {
		case '\\':
			i = f.backslash(i)
		case '&':
			i = f.ampersand(i)
		default:
			if f.triggersLink(i, urlStart) {
				f.emit(`\`)
			}
			i = f.keep(i, i+1)
		}
	}
	return i
}

func (f *filter) backslash(i int) int {
	end := i + 1
	switch next := f.at(end); {
	case next == '\\':
		end++
	case next == '@' && f.paragraph.hasOpener: // it is an escape to markdown, and part of a name to KaTeX
		f.emit("&#64;")
		return end + 1
	case isPunct(next):
		return f.keep(i, end+1)
	case next == '\n' && f.last == '\\':
		f.emit(" ") // or goldmark would take the first byte of the next line as escaped
	case next == truncated:
		f.emit(`\`) // or it could escape a byte that a later step emits
	}
	f.keep(i, end)
	if f.paragraph.hasOpener && f.isArmedCommand(end) {
		f.emit(wordJoiner)
	}
	return end
}

// ampersand handles an &, which may start an entity.
func (f *filter) ampersand(i int) int {
	r, length := entityAt(f.text[i:])
	end := i + length
	switch {
	case length == 0:
		return f.keep(i, i+1)
	case invisible.Hides(r), isRareSelector(r):
		f.emit(replacementCharacter)
	case invisible.Blank(r):
		f.blankEntity(r, i, end)
	case f.paragraph.hasOpener && (r == '\\' || r < utf8.RuneSelf && unicode.IsLetter(r)): // it could spell a command
		f.emit(wordJoiner, f.text[i:end], wordJoiner)
	default:
		f.keep(i, end)
		f.afterEntity = invisible.Context{}.After(r)
	}
	return end
}

const replacementCharacter = "\uFFFD"

// blankEntity handles an entity for a blank, which stays where the character itself would. To drop
// all of a run could join what is around it into markup, so something takes the place of its last.
func (f *filter) blankEntity(r rune, start, end int) {
	following, _ := f.runeAt(end)
	if invisible.Blank(f.lastRune) || invisible.Blank(following) { // they would make a longer run
		f.emit(replacementCharacter)
		return
	}
	if following == '&' {
		following, _ = entityAt(f.text[end:])
	}
	context := f.afterEntity
	if context == (invisible.Context{}) {
		context = context.After(f.lastRune)
	}

	switch {
	case context.Needs(r, following):
		f.keep(start, end)
		f.afterEntity = context.After(r)
	case invisible.Blank(following), context.EndsInBlank():
	case context.WithinWord(following):
		f.emit(replacementCharacter)
	default:
		f.emit(wordJoinerEntity)
		f.afterEntity = context.After(r)
	}
}

// triggersLink reports whether the byte at i is one by which a renderer could find a link.
func (f *filter) triggersLink(i, urlStart int) bool {
	switch f.text[i] {
	case '@':
		return !isSpace(f.last) && !isSpace(f.at(i+1))
	case '.':
		return !isSpace(f.last) && (f.mayStartTLD(i+1, urlStart) || f.isDotOfWWW(i))
	case '/':
		return f.last == '/' && !isSpace(f.at(i+1)) && !f.endsOtherScheme(i)
	default:
		return false
	}
}

// isDotOfWWW reports whether the dot at i is that of "www.", with more after it.
func (w *window) isDotOfWWW(i int) bool {
	start := i - len("www")
	return start >= 0 && hasPrefixFold(w.text[start:], www) && !isSpace(w.at(i+1))
}

// endsOtherScheme reports whether the slash at i ends a :// whose scheme cannot be http, https
// or ftp, as in file://. No renderer links those.
func (w *window) endsOtherScheme(i int) bool {
	colon := i - len(":/")
	if colon < 1 || w.text[colon] != ':' {
		return false
	}
	lastLetter := w.text[colon-1]
	return !oneOf(lastLetter, "psPS")
}

// markdown-it links a host with no scheme if it ends in one of these, or in a country's code.
var (
	genericTLDs = strings.Fields("biz com edu gov net org pro web xxx aero asia coop info museum name shop")
	// otherTwoLetterTLDs are those that the Public Suffix List lacks. "xn" starts Punycode.
	otherTwoLetterTLDs = strings.Fields("xn an bl bq eh mf tp um za")
)

// mayStartTLD reports whether a renderer could find a top-level domain at start. A bare URL
// that follows is replaced, so the name ends there.
func (w *window) mayStartTLD(start, urlStart int) bool {
	const longerThanAnyTLD = 8
	end := start
	for isAlnum(w.at(end)) && end-start < longerThanAnyTLD {
		if end == urlStart && end > start {
			break
		}
		end++
	}

	name := strings.ToLower(w.text[start:end])
	switch len(name) {
	case 0:
		return mayStartNonASCIITLD(w.at(start))
	case 2:
		_, isCountry := publicsuffix.PublicSuffix("a." + name)
		return isCountry || slices.Contains(otherTwoLetterTLDs, name)
	default:
		return slices.Contains(genericTLDs, name)
	}
}

func mayStartNonASCIITLD(c byte) bool {
	const (
		leadCyrillic     = 0xD0 // .рф, in upper case
		leadMoreCyrillic = 0xD1 // and in lower
		leadLongS        = 0xC5 // ſ, which folds to s
	)
	return c == leadCyrillic || c == leadMoreCyrillic || c == leadLongS || c == truncated
}
