package screen

import "bytes"

// lookBehind is how much a rule sees of the text before its match.
const lookBehind = 64

// startsWord also holds after an escape such as \n, %20 or \u003e, and a terminal's colour code.
func startsWord(before []byte) bool {
	back := func(n int) byte {
		if n > len(before) {
			return 0
		}
		return before[len(before)-n]
	}
	afterEscape := back(2) == '\\' || back(3) == '%' || back(6) == '\\' && back(5) == 'u'
	afterColour := (back(1) == 'm' || back(1) == 'K') && (isDigit(back(2)) || back(2) == '[')
	return !isAlphanumeric(back(1)) || afterEscape || afterColour
}

// endsInCapitals reports whether capitals that follow would go on with a word, as in SLOVAKIA.
func endsInCapitals(before []byte) bool {
	return !startsWord(before) && isCapital(before[len(before)-1])
}

// isOutsideRandomText reports whether a prefix that follows is more than chance. Enough base64
// holds every short prefix somewhere, and runs on from it as a key would.
func isOutsideRandomText(before []byte) bool {
	run := before[len(bytes.TrimRightFunc(before, isBase64)):]
	if len(run) == lookBehind {
		mixesAlphabets := bytes.ContainsAny(run, "+/") && bytes.ContainsAny(run, "-_")
		return mixesAlphabets || !changesCaseOften(run)
	}
	if startsWord(before) {
		return true
	}
	return len(run) < minRandomRun || !changesCaseOften(run)
}

// minRandomRun is the fewest characters that can be told from a word.
const minRandomRun = 8

// changesCaseOften counts the runs of capitals. Random base64 has one for every four
// characters, and camelCase, which seldom has digits, one for every seven.
func changesCaseOften(text []byte) bool {
	var rises, digits int
	for i := 1; i < len(text); i++ {
		if isCapital(text[i]) && !isCapital(text[i-1]) {
			rises++
		}
		if isDigit(text[i]) {
			digits++
		}
	}
	return rises*6 >= len(text) || rises*10 >= len(text) && digits > 0
}

func isBase64(r rune) bool {
	return r == '+' || r == '/' || r == '-' || r == '_' || r <= 'z' && isAlphanumeric(byte(r)) //nolint:gosec // ASCII
}

func isCapital(c byte) bool { return 'A' <= c && c <= 'Z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c byte) bool { return isDigit(c) || isCapital(c) || 'a' <= c && c <= 'z' }
