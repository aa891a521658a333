package markdown

import (
	"strconv"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// Emphasis stays as it was written, unless the policy repairs it.

// maxEmphasisRun is the length of ***, which is both bold and italic.
const maxEmphasisRun = 3

// asterisks handles the run of * at i.
func (f *filter) asterisks(i int) int {
	end := f.skip(i, "*")
	if !f.policy.config.RepairEmphasis || end-i > maxEmphasisRun {
		return f.keep(i, end)
	}
	return f.emphasis(i, end, &f.paragraph.openEmphasis[end-i-1])
}

// tildes handles the run of ~ at i. Some clients strike from one ~ to the next, as in
// "2~4 or 8~12", so the repair escapes one that could close.
func (f *filter) tildes(i int) int {
	end := f.skip(i, "~")
	if !f.policy.config.RepairEmphasis {
		return f.keep(i, end)
	}
	switch end - i {
	case len("~"):
		if f.paragraph.hasTilde && !isSpace(f.last) {
			f.emit(`\`)
		}
		f.paragraph.hasTilde = true
		return f.keep(i, end)
	case len("~~"):
		return f.emphasis(i, end, &f.paragraph.openStrike)
	default:
		return f.keep(i, end)
	}
}

// emphasis emits a delimiter run, and updates whether one like it is open. Where the run works
// only beside CJK text, an entity goes on its outer side, which CommonMark takes for punctuation.
func (f *filter) emphasis(start, end int, isOpen *bool) int {
	after, size := f.runeAt(end)
	run := delimiterRun{before: f.lastRune, after: after, length: end - start}
	if *isOpen && run.closes() {
		*isOpen = false
		f.keep(start, end)
		switch {
		case run.closesInCommonMark():
			return end
		case isCJKText(after) && !invisible.Blank(after):
			f.emit("&#", strconv.Itoa(int(after)), ";")
			return end + size
		default:
			f.emit(wordJoinerEntity)
			return end
		}
	}

	if run.opens() && run.closesInCommonMark() && !run.opensInCommonMark() {
		f.emit(wordJoinerEntity)
	}
	*isOpen = *isOpen || run.opensInCommonMark() || run.opens() && run.closesInCommonMark()
	return f.keep(start, end)
}

// runeAt returns the character at i, and its size.
func (w *window) runeAt(i int) (rune, int) {
	if c := w.at(i); !isNonASCII(c) {
		return rune(c), 1
	}
	return utf8.DecodeRuneInString(w.text[i:])
}
