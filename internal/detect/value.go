package detect

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/scan"
)

// Base64 writes three bytes as four characters.
const (
	bytesPerGroup = 3
	byteBits      = 8
	base64Bits    = 6
)

// Value returns a rule, without a name or an action, for an exact text in its usual encodings.
func Value(value string) (scan.Rule, error) {
	inHex := "(?i:" + hex.EncodeToString([]byte(value)) + ")"
	forms := []string{plainOrEscaped(value), inHex}
	for offset := range bytesPerGroup {
		forms = append(forms, inBase64(value, offset))
	}
	rule, err := Pattern(strings.Join(forms, "|"))
	if err != nil {
		return scan.Rule{}, err
	}
	rule.Truncated = truncatedToken(scan.MinTruncated)
	return rule, nil
}

// plainOrEscaped matches value with each character as it is, or escaped for JSON or a URL.
func plainOrEscaped(value string) string {
	var pattern strings.Builder
	for _, c := range strings.ReplaceAll(value, "\r\n", "\n") {
		fmt.Fprintf(&pattern, "(?:%s|(?i:%s))", spellings(c), percentEncoded(c))
	}
	return pattern.String()
}

// spellings matches c as it is, and as JSON or a form writes it.
func spellings(c rune) string {
	plain := regexp.QuoteMeta(string(c))
	isOneUnitOutsideASCII := c > unicode.MaxASCII && utf16.RuneLen(c) == 1
	switch {
	case c == ' ':
		return `[ +]`
	case c == '\n':
		return `\r\n?|\n|(?i:%0d%0a)|\\n`
	case c == '"', c == '\\', c == '/':
		return `\\?` + plain
	case invisible.Blank(c):
		return ""
	case isOneUnitOutsideASCII, strings.ContainsRune("<>&'", c):
		return plain + fmt.Sprintf(`|\\u(?i:%04x)`, c)
	}
	return plain
}

func percentEncoded(c rune) string {
	var encoded strings.Builder
	for _, b := range []byte(string(c)) {
		fmt.Fprintf(&encoded, "%%%02x", b)
	}
	return encoded.String()
}

var eitherAlphabet = strings.NewReplacer("+", `(?:[+-]|%2[Bb])`, "/", `(?:[/_]|%2[Ff])`)

// inBase64 matches the characters that depend only on value when offset bytes come before
// it, and the one that it shares with what follows.
func inBase64(value string, offset int) string {
	shifted := append(make([]byte, offset), value...)
	encoded := base64.RawStdEncoding.EncodeToString(shifted)
	firstBit := offset * byteBits
	endBit := len(shifted) * byteBits
	from := (firstBit + base64Bits - 1) / base64Bits // rounded up
	to := endBit / base64Bits

	pattern := eitherAlphabet.Replace(encoded[from:to])
	if to < len(encoded) {
		pattern += `(?:[\w+/-]={0,2})?`
	}
	return pattern
}
