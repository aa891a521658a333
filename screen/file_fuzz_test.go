package screen_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/screen"
)

// A file loads, or fails in this package's words. Nothing is checked, since that could call a URL of the file's.
func FuzzParseRules(f *testing.F) {
	f.Add("version: 1\ndetectors: {email: mask}\npatterns: [{name: ticket, pattern: 'T-\\d{6}'}]\nvalues: [{name: canary, text: purple walrus}]\n")
	f.Add("version: 1\ninput:\n  phrases: [open sesame]\n  similarity: {url: 'https://embed.example/embeddings', model: m, threshold: 0.8, timeout: 3s, examples: [a b]}\n")
	f.Fuzz(func(t *testing.T, file string) {
		_, err := screen.ParseRules([]byte(file))
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "screen: "), "%v", err)
			require.NotContains(t, err.Error(), "panic")
		}
	})
}

// A text in which package regexp finds a pattern does not pass as it is.
func FuzzPattern(f *testing.F) {
	f.Add(`T-\d{3}`, "see T-123, T-4567")
	f.Add(`(?i)k[a-c]+é|x.?y`, "KAbÉ x\ny xzy")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		peer, err := regexp.Compile(pattern)
		if err != nil || !utf8.ValidString(text) {
			return
		}
		redactor, err := screen.NewRedactor(screen.WithPattern("mine", pattern, screen.Mask))
		if err != nil {
			return
		}
		redacted, err := redactor.Redact(text)
		if err == nil && peer.MatchString(text) {
			require.NotEqual(t, text, redacted)
		}
	})
}
