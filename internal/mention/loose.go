package mention

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Only a whole, canonical value can be trusted. But untrusted text need not spell an address out
// to suggest it: a model or a tool reads "bo [at] x.example" and "?to=bo%40x.example" as the
// address. This file matches values that loosely.

// numberTail is how many digits at the end of a number survive a change of its prefix, such as a country code.
const numberTail = 7

// isSpokenMark reports whether a word stands for punctuation in an address, or may be left out of it.
func isSpokenMark(word string) bool {
	switch word {
	case "at", "dot", "http", "https", "www", "mailto":
		return true
	}
	return false
}

type class uint8

const (
	space class = iota
	mark
	digit
	letter
	ideograph
)

// asciiClasses spares most text the tables of Unicode.
var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for c := range rune(utf8.RuneSelf) {
		classes[c] = lookUpClass(c)
	}
	return classes
}()

func classOf(c rune) class {
	if c < utf8.RuneSelf {
		return asciiClasses[c]
	}
	return lookUpClass(c)
}

func lookUpClass(c rune) class {
	switch {
	case isCommonHan(c):
		return ideograph
	case unicode.IsDigit(c):
		return digit
	case unicode.IsSpace(c):
		return space
	case !unicode.IsLetter(c):
		return mark
	case unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
		return ideograph
	}
	return letter
}

// pieces yields each run of letters or of digits, in lower case. With it comes whether it and the
// one before could be parts of one value, as no mere space lies between.
func pieces(text string) iter.Seq2[string, bool] {
	return func(yield func(piece string, joined bool) bool) {
		var spaced, marked bool // what has come since the last piece
		for rest := lowerASCII(text); rest != ""; {
			run, kind, isAllASCII := firstRun(rest)
			rest = rest[len(run):]
			if kind == letter && !isAllASCII {
				run = strings.ToLower(run)
			}
			switch {
			case kind == space:
				spaced = true
			case kind == mark, isSpokenMark(run):
				marked = true
			default:
				if !yield(run, marked || !spaced) {
					return
				}
				spaced = false
				marked = false
			}
		}
	}
}

// firstRun returns the characters of one class that text starts with. An ideograph is a run of its
// own, since no space ends its word.
func firstRun(text string) (run string, kind class, isAllASCII bool) {
	first, size := utf8.DecodeRuneInString(text)
	kind = classOf(first)
	isAllASCII = first < utf8.RuneSelf
	if kind == ideograph {
		return text[:size], kind, isAllASCII
	}
	for i, c := range text[size:] {
		if classOf(c) != kind {
			return text[:size+i], kind, isAllASCII
		}
		isAllASCII = isAllASCII && c < utf8.RuneSelf
	}
	return text, kind, isAllASCII
}

// Pieces yields the runs of letters and of digits in a text.
func Pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for piece := range pieces(text) {
			if !yield(piece) {
				return
			}
		}
	}
}

// Fragments yields the fingerprints of what is left of a text's values however they are punctuated:
// each piece, each pair of joined pieces, and the end of each long number.
func Fragments(text string) iter.Seq[Fingerprint] {
	return func(yield func(Fingerprint) bool) {
		var previous Fingerprint
		isFirst := true
		var digits string // the end of the number that is under way
		for piece, joined := range pieces(text) {
			current := FingerprintOf(piece)
			if !yield(current) {
				return
			}
			if joined && !isFirst && !yield(previous.followedBy(current)) {
				return
			}
			previous = current
			isFirst = false
			if !isDigit(piece[0]) {
				digits = ""
				continue
			}
			digits = tail(digits + piece)
			if len(digits) == numberTail && !yield(FingerprintOf(digits)) {
				return
			}
		}
	}
}

func tail(digits string) string { return digits[max(len(digits)-numberTail, 0):] }

// Occurs reports whether a canonical value could be read from texts, given which [Fragments] they have.
func Occurs(value string, has func(fragment Fingerprint) bool) bool {
	if end := numberEnd(value); end != "" {
		return has(FingerprintOf(end))
	}
	for fragment := range Fragments(unescaped(value)) {
		if !has(fragment) {
			return false
		}
	}
	return true
}

var longNumber = regexp.MustCompile(`\A(?:[a-z]{2}(?:\d\d[a-z]{4})?)?\d{7,}\z`)

// numberEnd returns the last digits of a phone number, an account number or an IBAN, or else nothing.
func numberEnd(value string) string {
	if !longNumber.MatchString(value) {
		return ""
	}
	return tail(value)
}

// Core returns what stays of a canonical contact when a tool normalises it: a mailbox's name without its
// tag and punctuation, a URL's host, or the end of a number. Other values have none.
func Core(value string) string {
	if !IsContact(value) {
		return ""
	}
	if end := numberEnd(value); end != "" {
		return end
	}
	name, _, isMailbox := strings.Cut(value, "@")
	if isMailbox && !strings.Contains(name, "/") {
		name, _, _ = strings.Cut(name, "+")
		namePieces := slices.Collect(Pieces(name))
		return strings.Join(namePieces, "") + "@"
	}
	return strings.TrimPrefix(hostOf(value), "www.")
}

var (
	numberLike = regexp.MustCompile(`\d[\d .-]*\d`)
	separators = strings.NewReplacer(" ", "", ".", "", "-", "")
)

// NormaliseNumbers returns text with each number as bare digits, without leading zeros.
func NormaliseNumbers(text string) string {
	if !strings.ContainsAny(text, "0123456789") {
		return text
	}
	return numberLike.ReplaceAllStringFunc(text, func(number string) string {
		return strings.TrimLeft(separators.Replace(number), "0")
	})
}
