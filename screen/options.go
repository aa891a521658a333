package screen

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/dfa"
	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/marker"
)

const minValue, maxValue = 6, 2048

// An Option adds a rule to a [Redactor], or changes one.
type Option struct{ apply func(*ruleSet) error }

// WithDetector sets what built-in rules do. A later option overrides an earlier one.
func WithDetector(d Detector, action Action) Option {
	return Option{func(s *ruleSet) error {
		found := false
		for i, r := range s.all {
			if r.group != "" && (r.group == d || r.name == string(d)) {
				s.all[i].action, found = action, true
			}
		}
		switch {
		case !found:
			return fmt.Errorf("screen: there is no detector %q; use credentials or one of its rules, email, phone, card, iban, resident_id or high_entropy", d)
		case d == HighEntropy && (action == Mask || action == Reject):
			return fmt.Errorf("screen: %s can only be flagged", d)
		}
		return vet(string(d), action)
	}}
}

// WithPattern adds a rule for a regular expression, in the syntax of package regexp. All
// the text that lies in any match counts, so a lazy repeat such as .*? is no shorter than .* is.
// Invisible characters count neither in the pattern nor in the text.
func WithPattern(name, pattern string, action Action) Option {
	return WithCheckedPattern(name, pattern, action, nil)
}

// WithCheckedPattern is like [WithPattern], for only the matches that check confirms. An
// error or a panic in check stops the output.
func WithCheckedPattern(name, pattern string, action Action, check func(match string) (bool, error)) Option {
	return withRule(rule{name: name, action: action, genuine: check}, pattern)
}

func withRule(r rule, pattern string) Option {
	table, err := compile(pattern)
	r.compiled = func() *dfa.DFA { return table }
	return Option{func(s *ruleSet) error {
		if err != nil {
			return fmt.Errorf("screen: rule %s: %w", r.name, err)
		}
		s.all = append(s.all, r)
		return vet(r.name, r.action)
	}}
}

// WithValue adds a rule for an exact text of 6 to 2,048 bytes, such as a real key, a canary
// or a line of the system prompt. It is also found in hex, URL-encoded, and anywhere in a
// line of base64. White space around the value is no part of it.
func WithValue(name, value string, action Action) Option {
	if value = strings.TrimSpace(value); len(invisible.WithoutBlanks(value)) < minValue || len(value) > maxValue || !utf8.ValidString(value) {
		return Option{func(*ruleSet) error {
			return fmt.Errorf("screen: rule %s: the value must be text of %d to %d bytes, and has %d", name, minValue, maxValue, len(value))
		}}
	}
	forms := []string{plainOrEscaped(value), "(?i:" + hex.EncodeToString([]byte(value)) + ")"}
	for offset := range 3 {
		forms = append(forms, inBase64(value, offset))
	}
	return withRule(rule{name: name, action: action, truncated: truncatedToken(minTruncated)}, strings.Join(forms, "|"))
}

func plainOrEscaped(value string) string {
	var b strings.Builder
	for _, c := range strings.ReplaceAll(value, "\r\n", "\n") {
		plain := regexp.QuoteMeta(string(c))
		switch {
		case c == ' ':
			plain = `[ +]`
		case c == '\n':
			plain = `\r\n?|\n|(?i:%0d%0a)|\\n`
		case c == '"', c == '\\', c == '/': // as in JSON
			plain = `\\?` + plain
		case invisible.Blank(c):
			plain = ""
		case c > 0x7F && c <= 0xFFFF, strings.ContainsRune("<>&'", c):
			plain += fmt.Sprintf(`|\\u(?i:%04x)`, c)
		}
		fmt.Fprintf(&b, "(?:%s|(?i:%%%s))", plain, strings.ReplaceAll(fmt.Sprintf("% x", string(c)), " ", "%"))
	}
	return b.String()
}

var eitherAlphabet = strings.NewReplacer("+", `(?:[+-]|%2[Bb])`, "/", `(?:[/_]|%2[Ff])`)

// inBase64 matches the characters that depend only on value when offset bytes come before
// it, and the one that it shares with what follows.
func inBase64(value string, offset int) string {
	encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), value...))
	from, to := (offset*8+5)/6, (offset+len(value))*8/6
	pattern := eitherAlphabet.Replace(encoded[from:to])
	if to < len(encoded) {
		pattern += `(?:[\w+/-]={0,2})?`
	}
	return pattern
}

var ruleName = regexp.MustCompile(`\A` + marker.RuleName + `\z`)

func vet(name string, action Action) error {
	if !ruleName.MatchString(name) {
		return fmt.Errorf("screen: the rule's name %q must be 1 to 64 letters, digits, spaces, - and _", name)
	}
	if !slices.Contains([]Action{Mask, Reject, Flag, Ignore}, action) {
		return fmt.Errorf("screen: rule %s: the action must be mask, reject, flag or ignore", name)
	}
	return nil
}
