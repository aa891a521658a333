package settings

import (
	"errors"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Hidden has values that were taken from the environment, and keeps them out of logs and errors.
// The zero Hidden changes nothing.
type Hidden struct{ replacer *strings.Replacer }

const (
	// minHiddenLength spares a value such as 1, which would turn up in every line.
	minHiddenLength = 4
	minPartLength   = 8
)

func hide(values []secret) Hidden {
	references := map[string]string{}
	for _, s := range values {
		for _, part := range partsOf(s.value) {
			for _, spelling := range spellingsOf(part) {
				references[spelling] = "${" + s.variable + "}"
			}
		}
	}

	// At each place a replacer takes the first that matches.
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	var pairs []string
	for _, spelling := range slices.SortedFunc(maps.Keys(references), longestFirst) {
		if len(spelling) >= minHiddenLength {
			pairs = append(pairs, spelling, references[spelling])
		}
	}
	return Hidden{strings.NewReplacer(pairs...)}
}

// partsOf returns a value with what a message may quote of it, such as the token after "Bearer",
// or the password of a URL.
func partsOf(value string) []string {
	parts := []string{value}
	if filepath.IsAbs(value) {
		return parts
	}
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`/?&=#:@;,"`, r) }
	for part := range strings.FieldsFuncSeq(value, isSeparator) {
		if len(part) >= minPartLength {
			parts = append(parts, part)
		}
	}
	if address, err := url.Parse(value); err == nil && address.Host != "" {
		password, _ := address.User.Password()
		parts = append(parts, password, address.RawQuery)
	}
	return parts
}

// spellingsOf returns a text as it is, as %q writes it, and as a URL has it.
func spellingsOf(text string) []string {
	quoted := strconv.Quote(text)
	inPath := (&url.URL{Path: text}).EscapedPath()
	return []string{text, quoted[1 : len(quoted)-1], inPath, url.PathEscape(text), url.QueryEscape(text)}
}

// In returns a text with ${NAME} in place of each value.
func (h Hidden) In(text string) string {
	if h.replacer == nil {
		return text
	}
	return h.replacer.Replace(text)
}

// InError is [Hidden.In] for an error, which may be nil. One that held a value wraps nothing.
func (h Hidden) InError(err error) error {
	if err == nil {
		return nil
	}
	if text := h.In(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}
