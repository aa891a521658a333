// Package placeholder tells a secret from what only stands in for one.
package placeholder

import (
	"strings"
	"unicode"
)

const minRandom = 14

var fillers = strings.NewReplacer(
	"wJalrXUtnFEMI/K7MDENG/bPxRfiCY", "", // of the key in all of AWS's manuals
	"EXAMPLE", "", "Example", "", "example", "", "YOUR", "", "Your", "", "your", "", "HERE", "", "Here", "",
	"PLACEHOLDER", "", "placeholder", "", "REDACTED", "", "Api", "", "Key", "", "TOKEN", "", "Token", "", "SECRET", "", "Secret", "",
)

// LooksRandom tells a key from a placeholder by what is left without words and runs such
// as xxxx and 1234. So adding those to a real key does not hide it.
func LooksRandom(secret string) bool {
	random := 0
	for part := range strings.FieldsFuncSeq(fillers.Replace(secret), separatesParts) {
		if isWord(part) {
			continue
		}
		n := len(part) - inRuns(part)
		if part != strings.ToLower(part) && part != strings.ToUpper(part) {
			n *= 2 // both cases say more, and a short key with dashes needs that
		}
		random += n
		if random >= minRandom {
			return true
		}
	}
	return false
}

func separatesParts(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// isWord holds for word, Word, WORD and a number as short as a year.
func isWord(s string) bool {
	all := func(s string, lo, hi rune) bool {
		return !strings.ContainsFunc(s, func(r rune) bool { return r < lo || r > hi })
	}
	return len(s) < minRandom+2 && (all(s[1:], 'a', 'z') || all(s, 'A', 'Z')) || len(s) <= 4 && all(s, '0', '9')
}

// inRuns counts the characters in runs of four or more that repeat or count up, and in runs
// of three if there are more of those than chance gives.
func inRuns(s string) (n int) {
	threes := 0
	for i := 0; i < len(s); {
		j := i + 1
		for j < len(s) && ((s[j]|0x20)-(s[j-1]|0x20) <= 1 || s[j-1:j+1] == "90") {
			j++
		}
		if j-i >= 4 {
			n += j - i
		} else if j-i == 3 {
			threes++
		}
		i = j
	}
	if threes >= 4 {
		n += 3 * threes
	}
	return n
}
