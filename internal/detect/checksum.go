package detect

import (
	"strings"
	"unicode"
)

// withoutSeparators removes the spaces and dashes that group a number's digits.
func withoutSeparators(number string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return r
	}, number)
}

// passesLuhn is the check of payment cards: every second digit from the right counts double.
func passesLuhn(number string) bool {
	digits := withoutSeparators(number)
	sum := 0
	for fromRight := range len(digits) {
		value := int(digits[len(digits)-1-fromRight] - '0')
		if fromRight%2 == 1 {
			value *= 2
		}
		sum += value/10 + value%10
	}
	return sum%10 == 0
}

// passesMod97 is the check of IBANs, from ISO 13616. The letters count from 10 to 35.
func passesMod97(number string) bool {
	const prefix = len("DE89") // the country and the check digits, which are read last
	compact := withoutSeparators(number)
	remainder := 0
	for _, c := range compact[prefix:] + compact[:prefix] {
		if c <= '9' {
			remainder = remainder*10 + int(c-'0')
		} else {
			remainder = remainder*100 + int(c-'A') + 10
		}
		remainder %= 97
	}
	return remainder == 1
}

// passesMod11 is the check of Chinese resident ids, from GB 11643. A final X counts as 10.
func passesMod11(number string) bool {
	remainder := 0
	for _, c := range withoutSeparators(number) {
		value := min(int(c-'0'), 10)
		remainder = (remainder*2 + value) % 11
	}
	return remainder == 1
}
