package detect

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/placeholder"
)

// maxTruncated bounds the work for each sign of a cut.
const maxTruncated = 2048

// truncatedToken returns the test for the start of a token, of which it wants minLength bytes.
func truncatedToken(minLength int) func(start []byte) (from int, ok bool) {
	return func(start []byte) (from int, ok bool) {
		if len(start) < minLength || len(start) > maxTruncated {
			return 0, false
		}
		text := invisible.ShownText(start)
		if len(text) < minLength || strings.Contains(text, " ") {
			return 0, false
		}
		isIdentifier := placeholder.IsName(text) && !placeholder.IsScrambled(text)
		return 0, !isIdentifier && placeholder.LooksRandom(text)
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
	return from, placeholder.HasBothCases(password) && !placeholder.IsName(password)
}
