package detect

import "slices"

// An issuerRange is the first four digits of some payment cards, and the lengths that they have.
type issuerRange struct {
	first, last string
	lengths     []int
}

// issuerRanges tell a card from the one in ten of all other numbers that passes its check, such
// as the timestamp 20260304093012.
var issuerRanges = []issuerRange{
	{"2131", "2131", []int{15}},                     // JCB, formerly
	{"2200", "2205", []int{16, 17, 18, 19}},         // Mir, BORICA
	{"2221", "2720", []int{16}},                     // Mastercard
	{"3000", "6999", []int{16}},                     // nearly every network
	{"3000", "3099", []int{14, 19}},                 // Diners Club
	{"3400", "3499", []int{15}},                     // American Express
	{"3528", "3589", []int{17, 18, 19}},             // JCB
	{"3600", "3699", []int{14, 15, 17, 18, 19}},     // Diners Club
	{"3700", "3799", []int{15}},                     // American Express
	{"3800", "3999", []int{14, 19}},                 // Diners Club
	{"4000", "4999", []int{13, 19}},                 // Visa
	{"5000", "5099", []int{13, 14, 15, 17, 18, 19}}, // Maestro, Verve
	{"5600", "5899", []int{13, 14, 15, 17, 18, 19}}, // Maestro
	{"6000", "6999", []int{17, 18, 19}},             // Discover, UnionPay, Maestro
	{"6300", "6399", []int{13, 14, 15}},             // Maestro
	{"6700", "6799", []int{13, 14, 15}},             // Maestro
}

func isCardNumber(number string) bool {
	digits := withoutSeparators(number)
	return passesLuhn(digits) && slices.ContainsFunc(issuerRanges, func(r issuerRange) bool { return r.has(digits) })
}

func (r issuerRange) has(digits string) bool {
	prefix := digits[:len(r.first)]
	return r.first <= prefix && prefix <= r.last && slices.Contains(r.lengths, len(digits))
}
