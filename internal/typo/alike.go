package typo

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// Plain returns a text without what a reader does not see: the space around it, invisible
// and control characters, and the difference between ’ and ', – and -, ａ and a.
func Plain(text string) string {
	if !strings.ContainsFunc(text, isNotPlainASCII) {
		return strings.TrimSpace(text)
	}
	visible := strings.Map(plainRune, text)
	return strings.TrimSpace(norm.NFKC.String(visible))
}

// plainRune returns the ASCII form of a quotation mark or a dash, and drops what cannot be seen.
func plainRune(r rune) rune {
	const drop = -1 // to strings.Map
	switch {
	case invisible.Blank(r), unicode.IsControl(r) && !unicode.IsSpace(r):
		return drop
	case r == '‘', r == '’':
		return '\''
	case r == '“', r == '”':
		return '"'
	case unicode.Is(unicode.Dash, r):
		return '-'
	}
	return r
}

// Fold returns the same text for all that differ only as [Plain] says, or by letter case.
func Fold(text string) string {
	plain := Plain(text)
	if !strings.ContainsFunc(plain, isNotPlainASCII) {
		return strings.ToLower(plain)
	}
	// Upper case first, by which the Turkish ı is an i. Its İ folds to an i and a dot, which is dropped.
	folded := cases.Fold().String(strings.ToUpper(plain))
	const combiningDotAbove = "\u0307"
	folded = strings.ReplaceAll(folded, "i"+combiningDotAbove, "i")
	return norm.NFKC.String(folded)
}

func isNotPlainASCII(r rune) bool { return r > '~' || r < ' ' && !unicode.IsSpace(r) }

// Forms returns a text, and its composed form if that differs. An editor may save é as an e
// and an accent, and a model writes it as one character.
func Forms(text string) []string { return slices.Compact([]string{text, norm.NFC.String(text)}) }

// minToDropALetter is the length below which names that differ by a letter are different words.
const minToDropALetter = 5

// IsFor reports whether written is probably a typo for name. They differ by letter case, by
// their separators, by a plural, or by one letter: swapped with its neighbour, dropped, added,
// or from another alphabet. One letter for another, as in get_user and set_user, is no typo.
func IsFor(written, name string) bool {
	short := letters(written)
	long := letters(name)
	if len(short) > len(long) {
		short, long = long, short
	}
	same := 0
	for same < len(short) && short[same] == long[same] {
		same++
	}
	// What is left of each starts at their first difference.
	shortRest := short[same:]
	longRest := long[same:]
	switch {
	case len(longRest) == 0:
		return len(long) > 0
	case len(long) == len(short)+1:
		isPlural := string(longRest) == "s"
		isLetterOfAWord := len(long) >= minToDropALetter && unicode.IsLetter(longRest[0])
		return (isPlural || isLetterOfAWord) && slices.Equal(shortRest, longRest[1:])
	case len(long) != len(short):
		return false
	case slices.Equal(shortRest[1:], longRest[1:]): // one letter differs
		return isASCII(shortRest[0]) != isASCII(longRest[0])
	}
	isSwap := shortRest[0] == longRest[1] && shortRest[1] == longRest[0]
	return isSwap && slices.Equal(shortRest[2:], longRest[2:])
}

func isASCII(r rune) bool { return r <= unicode.MaxASCII }

// letters returns a name folded, and without its separators.
func letters(name string) []rune {
	isSeparator := func(r rune) bool { return unicode.IsPunct(r) || unicode.IsSpace(r) }
	return slices.DeleteFunc([]rune(Fold(name)), isSeparator)
}

var separators = regexp.MustCompile(`[-_.]+`)

// FoldName is like [Fold], and also makes each run of -, _ and . one _.
func FoldName(name string) string { return separators.ReplaceAllString(Fold(name), "_") }
