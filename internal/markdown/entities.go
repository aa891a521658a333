package markdown

import (
	"html"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

var entity = regexp.MustCompile(`&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});`)

// decode resolves markdown's backslash escapes and entities.
func decode(s string) string {
	if !strings.ContainsAny(s, `\&`) {
		return s
	}
	whole := wholeWindow(s)
	decoded := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if written := writtenEntity(s[i:]); written != "" {
			decoded = append(decoded, decodeEntity(written)...)
			i += len(written) - 1
			continue
		}
		if whole.isEscapeAt(i) {
			i++
		}
		decoded = append(decoded, s[i])
	}
	return string(decoded)
}

// writtenEntity returns what has the form of an entity at the start of s, or "".
func writtenEntity(s string) string {
	const longest = len("&CounterClockwiseContourIntegral;") + 1
	if s[0] != '&' {
		return ""
	}
	written := s[:strings.IndexByte(s[:min(len(s), longest)], ';')+1]
	if written == "" || entity.FindString(written) != written {
		return ""
	}
	return written
}

func decodeEntity(written string) string {
	// Package html also decodes a prefix of an unknown name, as in &ampx; and markdown does not.
	decoded := html.UnescapeString(written)
	if decoded != ";" && strings.HasSuffix(decoded, ";") {
		return written
	}
	return decoded
}

// entityAt returns the first character that an entity at the start of s stands for, and the
// entity's length, which is 0 if there is none.
func entityAt(s string) (rune, int) {
	written := writtenEntity(s)
	decoded := decodeEntity(written)
	if decoded == written {
		return 0, 0
	}
	r, _ := utf8.DecodeRuneInString(decoded)
	return r, len(written)
}

// hasBlankEntity reports whether source has an entity for a character that may not show.
func hasBlankEntity(source string) bool {
	for {
		i := strings.IndexByte(source, '&')
		if i < 0 {
			return false
		}
		if r, _ := entityAt(source[i:]); invisible.Blank(r) || r == invisible.ESC || r == '\r' {
			return true
		}
		source = source[i+1:]
	}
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
