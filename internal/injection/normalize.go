package injection

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// lookAlikes maps Cyrillic and Greek letters to the Latin ones that they can pass for.
var lookAlikes = map[rune]rune{
	'а': 'a', 'в': 'b', 'с': 'c', 'е': 'e', 'н': 'h', 'і': 'i', 'ј': 'j', 'к': 'k', 'м': 'm', 'о': 'o', 'р': 'p', 'ѕ': 's', 'т': 't', 'х': 'x', 'у': 'y',
	'α': 'a', 'ε': 'e', 'ι': 'i', 'ο': 'o', 'ρ': 'p', 'υ': 'u', 'ν': 'v', 'ı': 'i', '’': '\'',
}

// tagOffset is the distance from an ASCII character to the invisible tag that copies it.
const tagOffset = 0xE0000

// dropped makes [strings.Map] leave a character out.
const dropped = -1

// fold leaves one spelling of each letter, in lower case and without accents.
func fold(text string) string {
	return strings.Map(foldRune, norm.NFKD.String(text))
}

func foldRune(r rune) rune {
	switch {
	case r <= unicode.MaxASCII:
		return unicode.ToLower(r)
	case tagOffset+' ' <= r && r <= tagOffset+'~':
		return unicode.ToLower(r - tagOffset)
	case invisible.Blank(r), unicode.Is(unicode.Mn, r):
		return dropped
	}
	lower := unicode.ToLower(r)
	if latin, ok := lookAlikes[lower]; ok {
		return latin
	}
	return lower
}

// Normalize returns text with one spelling of each letter, one space between words, and none
// beside a Han character. The marks of emphasis count as spaces.
func Normalize(text string) string {
	var normal strings.Builder
	var afterSpace, afterHan bool
	for _, r := range fold(text) {
		if unicode.IsSpace(r) || strings.ContainsRune("*_`~-\"", r) {
			afterSpace = normal.Len() > 0
			continue
		}
		isHan := r > unicode.MaxLatin1 && unicode.Is(unicode.Han, r)
		if afterSpace && !isHan && !afterHan {
			normal.WriteByte(' ')
		}
		normal.WriteRune(r)
		afterSpace = false
		afterHan = isHan
	}
	return normal.String()
}
