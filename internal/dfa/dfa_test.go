package dfa_test

import (
	"math/rand/v2"
	"regexp"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/dfa"
)

func TestAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "k+", "(?i:k)", "[^a]", ".", `\b`, `\B`, "(?m:^)", "(?m:$)", "$", `\s*`, "茶?", `\p{Han}{1,2}`, "(?:a|k )", "(a*?)"}
	letters, matched := []rune("akKK \n茶é"), 0
	for range 500 {
		expr := ""
		for range 1 + r.IntN(4) {
			expr += pieces[r.IntN(len(pieces))]
		}
		d, err := dfa.Compile(expr)
		if err != nil {
			require.ErrorContains(t, err, "empty text")
			continue
		}
		whole := regexp.MustCompile(`\A(?:` + expr + `)\z`)
		for range 200 {
			s, text := d.Start(dfa.Edge), ""
			for range r.IntN(5) {
				c := letters[r.IntN(len(letters))]
				s, text = d.Step(s, c), text+string(c)
			}
			require.Equal(t, whole.MatchString(text), d.Accepts(s, dfa.Edge), "%q on %q", expr, text)
			if whole.MatchString(text) {
				matched++
			}
		}
	}
	assert.Greater(t, matched, 1000)
}

func TestRefusesAHugeTable(t *testing.T) {
	_, err := dfa.Compile(`[ab]*a[ab]{30}`)
	assert.ErrorContains(t, err, "too complex")
}

func TestMayTakeMissesNoCharacter(t *testing.T) {
	for _, expr := range []string{`(?i)s`, `(?i)k`, `\p{Han}`, `[\x{7FF}-\x{800}]`, `\x{E000}|\x{10FFFF}|\x{80}`, `.`} {
		d, err := dfa.Compile(expr)
		require.NoError(t, err)
		start := d.Start(dfa.Edge)
		var want, got [256]bool
		for r := range rune(unicode.MaxRune + 1) {
			if first := string(r)[0]; utf8.ValidRune(r) && d.Step(start, r) != dfa.Dead {
				want[first], got[first] = true, d.MayTake(start, first)
			}
		}
		require.Equal(t, want, got, expr)
		require.Equal(t, expr == `.`, d.MayTake(start, 0xFF) || d.MayTake(start, 0x80) || d.MayTake(start, 0xD0), expr)
	}
}
