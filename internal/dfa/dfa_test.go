package dfa_test

import (
	"math/rand/v2"
	"regexp"
	"testing"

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
