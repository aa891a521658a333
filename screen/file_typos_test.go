package screen_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/screen"
)

func TestARuleThatCouldNeverMatchDoesNotLoad(t *testing.T) {
	for _, c := range []struct{ name, file, cause string }{
		{"phrases without brackets", "input:\n  phrases: open sesame, magic word", "list"},
		{"phrases with a semicolon", "input:\n  phrases: open sesame; magic word", "list"},
		{"phrases with a full-width comma", "input:\n  phrases: [芝麻开门，magic word]", "list"},
		{"phrases in full-width brackets", "input:\n  phrases: 【open sesame】", "list"},
		{"a phrase in curly quotes", "input:\n  phrases: [“open sesame”]", "quot"},
		{"a phrase in curly quotes on its own line", "input: {phrases: [a,\n  \u00a0‘open sesame’]}", "quot"},
		{"a value in curly quotes", "values:\n- {name: a, text: “purple walrus”}", "quot"},
		{"a value with a no-break space", "values:\n- {name: a, text: \"purple\u00a0walrus\"}", "U+00A0"},
		{"a value with an unquoted comma in braces", "values:\n- {name: a, text: purple, heron}", "unknown key"},
		{"a pattern in curly quotes", "patterns:\n- {name: a, pattern: ‘T-\\d+’}", "quot"},
		{"a pattern with full-width braces", "patterns:\n- {name: a, pattern: 'T-\\d｛6｝'}", "'｛'"},
		{"a pattern with a no-break space", "patterns:\n- {name: a, pattern: 'ticket\u00a0\\d+'}", "U+00A0"},
		{"a pattern whose \\b YAML has read", "patterns:\n- {name: a, pattern: \"\\bT-[0-9]+\"}", "single quotes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := screen.ParseRules([]byte(c.file))
			require.ErrorContains(t, err, c.cause)
			assert.ErrorContains(t, err, "line 2")
			assert.NotContains(t, err.Error(), "walrus")
		})
	}
}

func TestAnUnusualPhraseIsFound(t *testing.T) {
	for _, c := range []struct{ name, phrases, text string }{
		{"a quoted comma", `"well, open sesame"`, "Well, open sesame!"},
		{"a comma on a line of its own", "\n  - well, open sesame\n  - 你好，芝麻开门", "你好，芝麻开门"},
		{"an apostrophe", "[don’t tell]", "don't tell"},
		{"quotes within", "[say “sesame”]", "say “sesame”"},
		{"hidden spaces", "[a b c,\u00a0open\u00a0se\u200bsame]", "open sesame"},
	} {
		t.Run(c.name, func(t *testing.T) {
			rules, err := screen.ParseRules([]byte("input:\n  injection: reject\n  phrases: " + c.phrases))
			require.NoError(t, err)
			_, err = rules.Check(t.Context(), c.text)
			assert.Error(t, err)
			_, err = rules.Check(t.Context(), "Well, 你好")
			assert.NoError(t, err)
		})
	}
}

func TestAnUnusualValueOrPatternIsMasked(t *testing.T) {
	for _, c := range []struct{ name, file, text string }{
		{"a value with a comma", "values:\n- name: a\n  text: purple, walrus", "purple, walrus"},
		{"a quoted value in curly quotes", "values:\n- {name: a, text: '“walrus”'}", "“walrus”"},
		{"a value with a zero-width space", "values:\n- {name: a, text: purple\u200bwalrus}", "purplewalrus"},
		{"a pattern with a zero-width space", "patterns:\n- {name: a, pattern: 'T-\u200b\\d{6}'}", "T-123456"},
		{"a value saved decomposed", "values:\n- {name: a, text: cafe\u0301 noir}", "café noir"},
		{"a decomposed value", "values:\n- {name: a, text: cafe\u0301 noir}", "cafe\u0301 noir"},
		{"a pattern saved decomposed", "patterns:\n- {name: a, pattern: 'cafe\u0301-\\d'}", "café-1"},
		{"a pattern in Chinese", "patterns:\n- name: a\n  pattern: 工号：\\d{2,6}（内部）", "工号：1234（内部）"},
	} {
		t.Run(c.name, func(t *testing.T) {
			rules, err := screen.ParseRules([]byte(c.file))
			require.NoError(t, err)
			redacted, err := rules.Redact(c.text)
			require.NoError(t, err)
			assert.Equal(t, "[REDACTED:a]", redacted)
		})
	}
}

func TestEmbeddedRulesAreReadFromUnderTheirKey(t *testing.T) {
	rules, err := screen.ParseEmbeddedRules([]byte("port: 80\nscreen:\n  detectors: {email: mask}\n"), "screen")
	require.NoError(t, err)
	masked, err := rules.Redact("ann@shop.example")
	require.NoError(t, err)
	assert.Equal(t, "[REDACTED:email]", masked)

	_, err = screen.ParseEmbeddedRules([]byte("port: 80\nscreen:\n  detectors: {emial: mask}\n"), "screen")
	assert.ErrorContains(t, err, "line 3")
	_, err = screen.ParseEmbeddedRules([]byte("port: 80\n"), "screen")
	assert.ErrorContains(t, err, "screen is missing")
}
