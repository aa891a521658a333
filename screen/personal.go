package screen

import (
	"math"
	"regexp"
	"strings"
	"unicode"

	"github.com/sinksafe/sinksafe/internal/placeholder"
)

const (
	email = `[A-Za-z0-9][\w.%+'-]{0,63}@(?:[A-Za-z0-9-]{1,63}\.){1,6}[A-Za-z]{2,24}`
	phone = `(?:\+[1-9](?:[ ()-]{0,2}\d){7,14}` + // international
		`|(?:\+?1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}` + // North America
		`|(?:(?:00)?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}` + // mainland China's mobiles
		`|8[ -]?\(?9\d\d\)?[ -]?\d{3}[ -]?\d\d[ -]?\d\d` + // Russia's
		`|07\d{3} ?\d{3} ?\d{3})\b` // Britain's
	card       = `[2-6]\d{3}(?:\d{9,15}|(?:[\p{Zs}-]\d{4}){3}(?:[\p{Zs}-]\d{3})?|[\p{Zs}-]\d{6}[\p{Zs}-]\d{4,5})\b`
	iban       = `[A-Z]{2}\d\d(?:\p{Zs}?[A-Z0-9]){11,30}\b`
	residentID = `[1-8]\d{5} ?(?:18|19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01]) ?\d{3}[\dXx]\b`
)

func personalData() []rule {
	rules := []rule{
		{group: Emails, compiled: lazily(email), startsAfter: startsWord, genuine: surely(func(s string) bool { return !noAddress.MatchString(s) })},
		{group: ResidentIDs, compiled: lazily(residentID), startsAfter: startsWord, checksum: passesMod11},
		{group: Cards, compiled: lazily(card), startsAfter: startsNumber, checksum: passesLuhn},
		{group: IBANs, compiled: lazily(iban), startsAfter: startsWord, checksum: passesMod97},
		{group: Phones, compiled: lazily(phone), startsAfter: startsWord},
		{group: HighEntropy, compiled: lazily(`[\w+/-]{24,}`), genuine: surely(hasHighEntropy)},
	}
	for i := range rules {
		rules[i].name, rules[i].action = string(rules[i].group), Ignore
	}
	return rules
}

var noAddress = regexp.MustCompile(`\Agit@|@\dx\.(?:png|jpe?g|gif|webp|svg)\z`)

// startsNumber does not hold after a decimal point.
func startsNumber(before []byte) bool {
	n := len(before)
	return startsWord(before) && (n < 2 || before[n-1] != '.' || !isDigit(before[n-2]))
}

func ungrouped(number string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return r
	}, number)
}

func passesLuhn(number string) bool {
	digits, sum := ungrouped(number), 0
	for i := range len(digits) {
		n := int(digits[len(digits)-1-i]-'0') << (i % 2)
		sum += n/10 + n%10
	}
	return sum%10 == 0
}

// passesMod97 is the check of ISO 13616.
func passesMod97(number string) bool {
	compact, rest := ungrouped(number), 0
	for _, c := range compact[4:] + compact[:4] {
		if c <= '9' {
			rest = (rest*10 + int(c-'0')) % 97
		} else {
			rest = (rest*100 + int(c-'A') + 10) % 97
		}
	}
	return rest == 1
}

// passesMod11 is the check of GB 11643.
func passesMod11(number string) bool {
	rest := 0
	for _, c := range ungrouped(number) {
		rest = (rest*2 + min(int(c-'0'), 10)) % 11
	}
	return rest == 1
}

// hasHighEntropy wants over four bits a character, which no hash in hex has, and a mix of
// cases and digits that changes as often as no name or path does.
func hasHighEntropy(s string) bool {
	var counts [256]float64
	bits, changes := 0.0, 0
	for i := range len(s) {
		if counts[s[i]]++; i > 0 && s[i]>>5 != s[i-1]>>5 {
			changes++
		}
	}
	for _, n := range counts {
		if p := n / float64(len(s)); n > 0 {
			bits -= p * math.Log2(p)
		}
	}
	return bits > 4 && changes*5 > len(s)*2 && placeholder.LooksRandom(s)
}
