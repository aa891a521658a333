package ecma

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		name, pattern, matches, refuses string
		backtracks                      bool
	}{
		{"a range of escapes", `^[\u4e00-\u9fa5]+$`, "绿茶", "tea", false},
		{"a surrogate pair", `^\uD83D\uDE00\u{1F600}$`, "😀😀", "😀", false},
		{"a dot is no line's end", `^a.b$`, "a😀b", "a\rb", false},
		{"the end is the end", `^a$`, "a", "a\n", false},
		{"a space is any", `^\S+$`, "ab", "a\u00a0b", false},
		{"digits are ASCII", `^(?=.)\d\w$`, "1a", "١a", true},
		{"a boundary is ASCII", `(?=a)a\b`, "aé", "ab", true},
		{"a property", `^\p{Letter}\P{Script=Han}[\p{Lu}]$`, "茶aÉ", "茶茶É", false},
		{"zod's emoji", `^(\p{Extended_Pictographic}|\p{Emoji_Component})+$`, "👍🏽", "a", true},
		{"zod's email", `^(?!\.)(?!.*\.\.)([A-Za-z0-9_'+\-\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\-]*\.)+[A-Za-z]{2,}$`, "a.b@c.example", "a..b@c.example", true},
		{"a large count", `^.{1,2048}$`, strings.Repeat("a", 2048), strings.Repeat("a", 2049), true},
		{"a long text", `^(?!x)(?:a|bc)*$`, strings.Repeat("bc", 20_000), "x", true},
		{"a lookbehind", `(?<!\.)txt$`, "atxt", "a.txt", true},
		{"references", `^(?<q>["'])(a)?\2\k<q>$`, `''`, `'"`, true},
		{"a named group alone", `^(?<year>\d{4})$`, "2026", "26", false},
		{"any character", `^[^]$`, "\n", "", false},
		{"as a browser reads it", `^[\w-.]\_{$`, "-_{", "!_{", false},
		{"Go's flags", `(?i)^tea$`, "TEA", "teas", false},
		{"Python's anchors", `\Aa\Z`, "a", "aZ", false},
		{"an escaped backslash before Z", `\Aa\\Z`, `a\Z`, "a", false},
		{"Go's anchors", `\Aa\z`, "a", "Aaz", false},
		{"Go's classes", `^[[:alpha:]]\pL$`, "aé", ":]é", false},
		{"Go's leading bracket", `^[^]a]$`, "b", "xa]", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, err := Compile(c.pattern)
			require.NoError(t, err)
			var budget Budget
			assert.True(t, budget.Match(p, c.matches))
			assert.False(t, budget.Match(p, c.refuses))
			require.NoError(t, budget.Err())
			assert.Equal(t, c.backtracks, p.backtracking != nil)
		})
	}
}

func TestWhatIsNoPattern(t *testing.T) {
	for _, pattern := range []string{
		`(`, `)`, `[a`, `*`, `a{2,1}`, `[z-a]`, `\`, `(a)\2`, `\k<a>`, `\y`, `\p{Nonsense}`, `\u{110000}`, `(?i)(?=a)`, `a++`,
		`a{99999999999}`, strings.Repeat("(?=", 101) + strings.Repeat(")", 101),
	} {
		_, err := Compile(pattern)
		assert.Error(t, err, pattern)
	}
}

func TestIsPlain(t *testing.T) {
	for pattern, want := range map[string]bool{
		`^(?:[A-Z]{2}|x+)-\d{1,8}\.?$`: true, `^[a-z0-9_\-/]*\s$`: true, `茶`: true,
		`\p{L}`: false, `(?=a)`: false, `(a)\1`: false, `\ba`: false, `.{1,2048}`: false, `\u4e00`: false, `(?i)a`: false, `[^]`: false,
	} {
		assert.Equal(t, want, IsPlain(pattern), pattern)
	}
}

func TestBacktrackingIsBounded(t *testing.T) {
	var budget Budget
	budget.Match(must.Get(Compile(`^(?=a)(a|aa?)+\1$`)), strings.Repeat("a", 100)+"!")
	assert.ErrorContains(t, budget.Err(), "takes too long")
}

var (
	atoms = strings.Fields(`a b a b é 😀 - . \d \D \w \W \s \S \n \. \x61 \u00e9 \cJ \0 [ab] [^a] [a-é] [\s\d] [^\S\n] [\W_] [\b] [^] \p{L} \P{Ll} [^\p{L}]`)

	quantifiers = []string{"", "", "", "*", "+", "?", "*?", "{2}", "{0,2}", "{1,}", "{0,1001}"}
	alphabet    = []rune("aaabb1_ é😀-.\n\r\u00a0\u2028")
)

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func randomPattern(r *rand.Rand, depth int) string {
	var pattern string
	for range 1 + r.IntN(3) {
		switch choice := r.IntN(12); {
		case choice == 0:
			pattern += pick(r, []string{"^", "$", `\b`, "|", `(?:\1)`})
		case choice == 1 && depth > 0:
			pattern += pick(r, []string{"(?=", "(?!", "(?<=", "(?<!"}) + randomPattern(r, depth-1) + ")"
		case choice < 5 && depth > 0:
			pattern += pick(r, []string{"(", "(?:"}) + randomPattern(r, depth-1) + ")" + pick(r, quantifiers)
		default:
			pattern += pick(r, atoms) + pick(r, quantifiers)
		}
	}
	return pattern
}

func TestNodeAgrees(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		testenv.Missing(t, "node is not installed")
	}
	type trial struct {
		Pattern string
		Texts   []string
	}
	r := rand.New(rand.NewPCG(1, 2))
	trials := make([]trial, 4000)
	for i := range trials {
		trials[i].Pattern = pick(r, []string{"", "^"}) + randomPattern(r, 2) + pick(r, []string{"", "$"})
		for range 20 {
			text := make([]rune, r.IntN(5))
			for j := range text {
				text[j] = pick(r, alphabet)
			}
			trials[i].Texts = append(trials[i].Texts, string(text))
		}
	}
	// It tries each whole character in turn, since V8 would also start within a surrogate pair.
	const script = `console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0)).map(t => {
		try { const re = new RegExp("^[^]*?(?:" + t.Pattern + ")", "u"); return t.Texts.map(s => re.test(s)) } catch { return null } })))`
	node := exec.Command("node", "-e", script)
	node.Stdin = bytes.NewReader(must.Get(json.Marshal(trials)))
	var verdicts [][]bool
	require.NoError(t, json.Unmarshal(must.Get(node.Output()), &verdicts))

	compared := 0
	for i, trial := range trials {
		if verdicts[i] == nil {
			continue
		}
		p, err := Compile(trial.Pattern)
		require.NoError(t, err, trial.Pattern)
		for j, text := range trial.Texts {
			var budget Budget
			matches := budget.Match(p, text)
			if budget.Err() == nil {
				assert.Equal(t, verdicts[i][j], matches, "%s on %q", trial.Pattern, text)
				compared++
			}
		}
	}
	assert.Greater(t, compared, 70_000)
}

func TestNodeTakesEveryStandardPattern(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		testenv.Missing(t, "node is not installed")
	}
	pieces := strings.Fields(`a 1 8 - , . ^ $ | * ? { } {2} [ ] [^ ( ) (?: (?= (?<! (?<n> \ \- \_ \. \/ \w \b \B \0 \1 \k<n> \u00e9 \cJ \p{L} \p{Greek} \p{sc=L}`)
	r := rand.New(rand.NewPCG(3, 4))
	standard := []string{`^(?!\.)([A-Za-z0-9_'+\-\.]*)@(?<host>[a-z][a-z\-]*\.)+\p{L}{2,}$`}
	require.True(t, IsStandard(standard[0]))
	for range 50_000 {
		var pattern string
		for range 1 + r.IntN(6) {
			pattern += pick(r, pieces)
		}
		if IsStandard(pattern) {
			standard = append(standard, pattern)
		}
	}
	require.Greater(t, len(standard), 3000)

	const script = `for (const p of JSON.parse(require("fs").readFileSync(0))) try { new RegExp(p, "u") } catch { console.log(p) }`
	node := exec.Command("node", "-e", script)
	node.Stdin = bytes.NewReader(must.Get(json.Marshal(standard)))
	assert.Empty(t, string(must.Get(node.Output())))
}

func FuzzCompile(f *testing.F) {
	f.Add(`^(?<a>[\w-.]{1,2000})(?!\p{L})\k<a>\uD83D\uDE00$`, "aa😀")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		p, err := Compile(pattern)
		if err != nil || p.linear == nil {
			return
		}
		// An empty lookahead changes nothing but the engine.
		translated, err := translate(pattern)
		other, otherErr := Compile("(?=)(?:" + pattern + ")")
		if err != nil || otherErr != nil || strings.Contains(strings.ToLower(translated.text), `\p`) {
			return
		}
		var budget Budget
		text = strings.ToValidUTF8(text, "")
		matches := budget.Match(other, text)
		if budget.Err() == nil {
			require.Equal(t, budget.Match(p, text), matches)
		}
	})
}
