package label

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/placeholder"
)

// Evidence says how sure the syntax makes it that a text is the label's value.
type evidence int

const (
	hinted   evidence = iota // it could be a variable or the next word of a sentence
	stated                   // it is a literal, though it could be a tutorial's
	assigned                 // it is a variable's in an env file, so it does not name something else
	certain                  // it is in a connection string
)

const (
	minStated     = 4
	minHinted     = 6
	minIssued     = 8
	minPassphrase = 12
	minRandom     = 20
	maxPIN        = 12

	addressDigits = 40
)

// givesAway reports whether text, as the value of this label, is a secret.
func (n name) givesAway(text string, e evidence) bool {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return false
	case e == certain:
		return !placeholder.IsBlank(text) && !isCommon(text)
	case !n.couldBe(text, e):
		return false
	}
	if isCommon(text) || placeholder.IsBlank(text) || locatesSecret(text) {
		return false
	}
	return !placeholder.IsSample(text) && (e == assigned || !namesSecret(text))
}

// couldBe reports whether text looks as much like a secret as this label needs.
func (n name) couldBe(text string, e evidence) bool {
	length := utf8.RuneCountInString(text)
	if n.isPIN { // one in small letters that no sign joins to its number is a verb
		return isNumber(text) && minStated <= length && length <= maxPIN && (n.strength == chosen || n.isCapitals())
	}
	if first, _, isPhrase := strings.Cut(text, " "); isPhrase {
		return n.strength == chosen && !isProse(text) && (e >= stated && !n.foreign || isMixed(first))
	}
	switch {
	case isUnspacedProse(text):
		return false
	case n.strength == possible:
		return length >= minRandom && isOpaque(text) && placeholder.LooksRandom(text)
	case n.strength == issued && strings.HasPrefix(text, "0x"): // the address of a blockchain's token
		return length > len("0x")+addressDigits && placeholder.LooksRandom(text)
	case n.strength == issued && e == hinted:
		return length >= minIssued && isOpaque(text)
	case n.strength == issued, n.kind != Password && e == hinted:
		return length >= minIssued && (isOpaque(text) || length >= minPassphrase && strings.Contains(text, "-") && isMixed(text))
	case e == hinted:
		return length >= minHinted && (isMixed(text) || isNumber(text) || isOpaque(text) && placeholder.LooksRandom(text) || placeholder.IsScrambled(text))
	case n.kind != Password:
		return length >= minHinted
	}
	return length >= minStated
}

// isMixed reports whether text has letters, and also digits or signs that no name has.
func isMixed(text string) bool {
	return strings.ContainsFunc(text, unicode.IsLetter) && (strings.ContainsFunc(text, unicode.IsDigit) || strings.ContainsAny(strings.TrimRight(text, "!?*"), "!@#$%^&*+~"))
}

func isNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }

// isOpaque reports whether text reads neither as words nor as code.
func isOpaque(text string) bool {
	if placeholder.IsScrambled(text) {
		return true
	}
	if placeholder.IsName(text) || !strings.ContainsFunc(text, unicode.IsLetter) {
		return false
	}
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isLetterOrDigit(r) }) {
		if !placeholder.IsName(part) && strings.ContainsFunc(part, unicode.IsLetter) {
			return true
		}
	}
	return containsAnyByte(text, "!@#$%") && strings.ContainsFunc(text, unicode.IsDigit)
}

// aboutSecret matches what says where a secret is kept or what it looks like. A private key has a rule of its own.
var aboutSecret = regexp.MustCompile(`\A(?:` + strings.Join([]string{
	`[a-z][a-z\d+]*://.*`, `arn:aws.*`, `(?:env|file|vault|secret|ssm):[\w./#:-]+`, `projects/.+/secrets/.+`,
	`[\w./\\:~-]+\.(?:pem|key|crt|json|txt|ya?ml|env|p12|pub|js|ts|py|go|html?)`,
	`[~^<>=v]*\d+\.[\dx.]+(?:-\w[\w.]*)?`, `/?\^.*[\]})+*]\$/?[gi]*;?`, `-?0x[\da-fA-F]{1,16},?`, `.*(?:\[[^\]]*(?:a-[fz]|A-[FZ]|0-9|\\[wd])|\(\?:).*`, `-----BEGIN(?s:.*)`, `--?[a-z-]+`,
	`\\*["'\x60] ?[+.,] ?\$?[A-Za-z_].*`, // the string is closed, and a variable is added
}, "|") + `)\z`)

var secretWords = setOf("password passwd passphrase pwd secret secrets token key credential credentials auth header cookie")

// locatesSecret reports whether text says where a secret is, or is no value at all.
func locatesSecret(text string) bool {
	return aboutSecret.MatchString(text) || isPath(text) || !strings.ContainsFunc(text, isLetterOrDigit)
}

// namesSecret reports whether text is a caption, or the name of a field, a header or an environment variable.
func namesSecret(text string) bool {
	if slices.Contains(foreignPasswords, strings.ToLower(text)) {
		return true
	}
	if isMetavariable(text) && strings.Contains(text, "_") {
		return true
	}
	words := placeholder.Words(text)
	isSecretWord := func(word string) bool { return secretWords[word] }
	isPlainName := placeholder.IsName(strings.Trim(text, ":")) && !strings.ContainsFunc(text, unicode.IsDigit)
	return isPlainName && (isSecretWord(words[len(words)-1]) || isSecretWord(words[0]))
}

var pathStart = regexp.MustCompile(`\A(?:[.~]{0,2}/|[A-Z]:\\)`)

func isPath(text string) bool {
	start := pathStart.FindString(text)
	if start == "" {
		return false
	}
	first, _, _ := strings.Cut(text[len(start):], "/")
	return placeholder.IsName(first) && (first == strings.ToLower(first) || !placeholder.LooksRandom(text)) && !strings.ContainsAny(text, "+=")
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
