package screen

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/placeholder"
)

// truncationSigns follow a text that a limit has cut short: the end of its line or its string,
// an ellipsis, or the bracket of a note such as "[truncated]".
var truncationSigns = []string{"\x00", "\n", "\r", `"`, "...", "…", "[", "(", "<", " ...", " …", " [", " (", " <"}

// escapedTruncationSigns follow a backslash.
var escapedTruncationSigns = []string{"u0000", "x00", "n", "r", `"`}

// startsTruncationSign reports whether text starts with what follows a cut. If text ends too
// soon to tell, undecided is true.
func startsTruncationSign(text []byte) (starts, undecided bool) {
	signs := truncationSigns
	switch text[0] {
	case '\\':
		signs = escapedTruncationSigns
		text = text[invisible.LeadingBackslashes(text):]
	case 0, '\n', '\r', '"', '.', '[', '(', '<', ' ', "…"[0]:
	default:
		return false, false
	}
	length, undecided := invisible.PrefixLength(text, signs)
	return length > 0, undecided
}

const (
	// minTruncated is the shortest start of a token that is masked, with its prefix. Less
	// cannot be told from a name, and leaves most of the token unknown.
	minTruncated = 16
	// maxTruncated bounds the work for each sign of a cut.
	maxTruncated = 2048
)

// truncatedToken returns the test for the start of a token, of which it wants minLength bytes.
func truncatedToken(minLength int) func(start []byte) (from int, ok bool) {
	return func(start []byte) (from int, ok bool) {
		if len(start) < minLength || len(start) > maxTruncated {
			return 0, false
		}
		text := visible(start)
		if len(text) < minLength || strings.Contains(text, " ") {
			return 0, false
		}
		return 0, !placeholder.IsName(text) && placeholder.LooksRandom(text)
	}
}

// passwordBeforeHost matches a URL from its "://" on, if it stops within what could be a password and is no port.
var passwordBeforeHost = regexp.MustCompile(`\A://[^\s:/]*:(\d{0,5}[A-Za-z][!-.0-~]{7,})\z`)

// truncatedPassword finds the password of a URL that was cut before its @.
func truncatedPassword(start []byte) (from int, ok bool) {
	const longest = 256
	if len(start) > longest || bytes.Count(start, []byte(":")) < 2 {
		return 0, false
	}
	at := passwordBeforeHost.FindSubmatchIndex(start)
	if at == nil {
		return 0, false
	}
	from = at[2]
	password := string(start[from:])
	hasBothCases := password != strings.ToLower(password) && password != strings.ToUpper(password)
	return from, hasBothCases && !placeholder.IsName(password)
}
