package mention

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhereAValueEnds(t *testing.T) {
	for _, test := range []struct {
		name, text string
		want       []string // the words of the tokens
	}{
		{"a URL runs through brackets and commas", "https://x.example/a(1),b c", []string{"https://x.example/a(1),b", "c"}},
		{"a URL ends at a quote", `"https://x.example/a"`, []string{`"`, "https://x.example/a", `"`}},
		{"a host and a slash start a URL", "x.example:8080/a?b", []string{"x.example:8080/a?b"}},
		{"a host alone does not", "x.example?b", []string{"x.example", "?", "b"}},
		{"a scheme is short", "abcdefghijklmnopq1://a?b", []string{"abcdefghijklmnopq1://a", "?", "b"}},
		{"a phone number has spaces", "+44 20 7946 0958 now", []string{"+44 20 7946 0958", "now"}},
		{"so has an IBAN", "DE89 3704 0044 0532 now", []string{"de89 3704 0044 0532", "now"}},
		{"a path may have Han", "~/文件/a.txt b", []string{"~/文件/a.txt", "b"}},
		{"so may one on a drive", `C:\文件\a.txt`, []string{`c:\文件\a.txt`}},
		{"another value ends at Han", "bo@x.example的", []string{"bo@x.example", "的"}},
		{"and at a symbol", "bo@x.example😀", []string{"bo@x.example", "😀"}},
		{"and at fullwidth punctuation", "bo@x.example，a", []string{"bo@x.example", "，", "a"}},
		{"but not at an apostrophe", "o’neil@x.example", []string{"o'neil@x.example"}},
		{"a label stands apart", "кому:bo@x.example", []string{"кому", ":", "bo@x.example"}},
		{"a word ends with its sentence", "Ask Bo. Then: go.", []string{"ask", "bo", ".", "then", ":", "go", "."}},
		{"but runs through a dot in a name", "Bo.Ek a:b", []string{"bo.ek", "a:b"}},
		{"one letter is no label", "a:bo", []string{"a:bo"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			var words []string
			for _, token := range Tokens(test.text) {
				words = append(words, token.Word)
			}
			assert.Equal(t, test.want, words)
		})
	}
}

func TestEachTokenKeepsItsOwnValues(t *testing.T) {
	tokens := Tokens("mail Bo@x.example")
	assert.Equal(t, []string{"mail", "more"}, append(tokens[0].Values, "more"))
	assert.Equal(t, []string{"bo@x.example"}, tokens[1].Values)
}

func TestOnlyALongNumberLosesItsMarks(t *testing.T) {
	for _, test := range []struct{ name, value, want string }{
		{"a phone number", "+(020) 7946-0958", "02079460958"},
		{"an IBAN", "de89 3704 0044 05", "de893704004405"},
		{"six digits", "123-456", "123-456"},
		{"three marks in a row", "1234 - 5678", "1234 - 5678"},
		{"a mark at the end", "1234-5678-", "1234-5678-"},
		{"a sign", "-12345678", "-12345678"},
	} {
		assert.Equal(t, test.want, Canonical(test.value), test.name)
	}
}

// Each of these is a long run of many tokens. To read the run again for each would take many minutes.
func TestALongRunIsReadOnce(t *testing.T) {
	const repeats = 300_000
	for _, unit := range []string{"+1234567", "҂", "１"} {
		count := len(Tokens(strings.Repeat(unit, repeats)))
		assert.Equal(t, repeats, count, unit)
	}
}
