package markdown

import (
	"html"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

var (
	entity         = regexp.MustCompile(`&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});`)
	escapeOrEntity = regexp.MustCompile(`\\[[:punct:]]|` + entity.String())
)

// decode resolves markdown's backslash escapes and entities.
func decode(s string) string {
	if !strings.ContainsAny(s, `\&`) {
		return s
	}
	return escapeOrEntity.ReplaceAllStringFunc(s, decodeOne)
}

func decodeOne(written string) string {
	if escaped, isEscape := strings.CutPrefix(written, `\`); isEscape {
		return escaped
	}
	// Package html also decodes a prefix of an unknown name, as in &ampx; and markdown does not.
	decoded := html.UnescapeString(written)
	if decoded != ";" && strings.HasSuffix(decoded, ";") {
		return written
	}
	return decoded
}

// hidingEntityLength returns the length of a numeric entity at the start of s that stands for
// a character that hides text, or 0 if there is none.
func hidingEntityLength(s string) int {
	const longest = len("&#x00000000;")
	if !strings.HasPrefix(s, "&#") {
		return 0
	}
	semicolon := strings.IndexByte(s[:min(len(s), longest)], ';')
	if semicolon < 0 {
		return 0
	}
	length := semicolon + 1
	r, _ := utf8.DecodeRuneInString(decode(s[:length]))
	if invisible.Hides(r) || isRareSelector(r) {
		return length
	}
	return 0
}

// isRareSelector reports whether r is a variation selector that emoji do not need, or is one of
// the unassigned and private characters above the last of them.
func isRareSelector(r rune) bool {
	const (
		firstSelector      = '\uFE00'
		textPresentation   = '\uFE0E' // this and the next are those of emoji
		firstSupplementary = '\U000E0100'
	)
	return firstSelector <= r && r < textPresentation || r >= firstSupplementary
}
