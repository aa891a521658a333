package mention

import (
	"encoding/base64"
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// minBase64 is the length of the shortest run that is tried as base64.
const minBase64 = 12

var (
	percentEscapes  = regexp.MustCompile(`(?:%[[:xdigit:]]{2})+`)
	backslashEscape = regexp.MustCompile(`\\+(?:u[[:xdigit:]]{4}|x[[:xdigit:]]{2}|[nrt])`)
	toURLAlphabet   = strings.NewReplacer("+", "-", "/", "_")
)

// Decoded returns text as a model or a tool could read it: unescaped, and followed by what its runs
// of base64 say.
func Decoded(text string) string {
	text = unescaped(text)
	return text + fromBase64(text)
}

// unescaped returns text without its escapes, entities, invisible characters and compatibility forms.
func unescaped(text string) string {
	if strings.Contains(text, `\`) {
		text = backslashEscape.ReplaceAllStringFunc(text, unescapeBackslash)
	}
	if strings.Contains(text, "%") {
		text = percentEscapes.ReplaceAllStringFunc(text, unescapePercent)
	}
	return normalised(html.UnescapeString(text))
}

// settled has characters that are visible and in NFKC, and that combine with nothing before them.
var settled = charsetOf(func(c rune) bool { return c < utf8.RuneSelf || isCommonHan(c) })

// normalised returns text in NFKC, without its invisible characters. Only the runs of characters
// that are not settled can change, each with the character before it.
func normalised(text string) string {
	start := settled.span(text)
	if start == len(text) {
		return text
	}
	var normal strings.Builder
	normal.Grow(len(text))
	for start < len(text) {
		end := len(text)
		if length := strings.IndexFunc(text[start:], settled.has); length >= 0 {
			end = start + length
		}
		_, before := utf8.DecodeLastRuneInString(text[:start])
		run := invisible.WithoutBlanks(text[start-before : end])
		normal.WriteString(text[:start-before])
		normal.WriteString(norm.NFKC.String(run))
		text = text[end:]
		start = settled.span(text)
	}
	normal.WriteString(text)
	return normal.String()
}

func unescapeBackslash(escape string) string {
	decoded, err := strconv.Unquote(`"\` + strings.TrimLeft(escape, `\`) + `"`)
	if err != nil { // half of a surrogate pair
		return " "
	}
	return decoded
}

func unescapePercent(escapes string) string {
	decoded, _ := url.PathUnescape(escapes) // they are well formed
	return decoded
}

// fromBase64 returns a line for each run of base64 that holds text.
func fromBase64(text string) string {
	var lines strings.Builder
	var room []byte // which each run is decoded into
	for rest := text; len(rest) >= minBase64; {
		// A run that is long enough can only start after the last other byte in this window.
		last := minBase64 - 1
		for last >= 0 && inBase64.has(rune(rest[last])) {
			last--
		}
		if last >= 0 {
			rest = rest[last+1:]
			continue
		}
		run := rest[:inBase64.span(rest)]
		rest = rest[len(run):]
		decoded, err := base64.RawURLEncoding.AppendDecode(room, []byte(toURLAlphabet.Replace(run)))
		room = decoded[:0]
		if err == nil && utf8.Valid(decoded) {
			lines.WriteByte('\n')
			lines.Write(decoded)
		}
	}
	return lines.String()
}

var inBase64 = charsetOf(func(c rune) bool { return isInWord(c) || c == '+' || c == '/' || c == '-' })
