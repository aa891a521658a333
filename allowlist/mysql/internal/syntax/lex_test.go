package syntax

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func texts(tokens Tokens) []string {
	all := make([]string, len(tokens))
	for i, token := range tokens {
		all[i] = token.Text
	}
	return all
}

func TestLexSplitsOrdinaryText(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"a subtraction", "1--1", "1|-|-|1"},
		{"comments", "a -- b\nc # d\re\nf /* g /* h */ i /**/ j --", "a|c|f|i|j"},
		{"what only looks executable", "a /* ! */ /*M b*/ '/*!' -- /*+", "a|'/*!'"},
		{"strings", `'a''b\'' "c""\"" x'ff' B'01' 'e\\' N'd'`, `'a''b\''|"c""\""|x'ff'|B'01'|'e\\'|N'd'`},
		{"a backslash in a name", "`a\\` `b``c`", "`a\\`|`b``c`"},
		{"numbers", "1 1.5 .5 1e5 1.5E-5 0xfF 0b01 1.*2", "1|1.5|.5|1e5|1.5E-5|0xfF|0b01|1.|*|2"},
		{"names", "2019_sales 1st a$b 茶 _x", "2019_sales|1st|a$b|茶|_x"},
		{"dots", "t.order order.id t.1e5 `t`.from t . a t.* t.current_role", "t|.|order|order|.|id|t|.|1e5|`t`|.|from|t|.|a|t|.|*|t|.|current_role"},
		{"the end", "a;; -- b\r\n", "a"},
	} {
		t.Run(test.name, func(t *testing.T) {
			tokens, err := Lex(test.text)
			require.NoError(t, err)
			assert.Equal(t, test.want, strings.Join(texts(tokens), "|"))
		})
	}
}

func TestLexRefusesWhatIsReadInMoreThanOneWay(t *testing.T) {
	for code, queries := range map[string][]string{
		sinksafe.CodeUnsupported: {
			"a /*! b */", "a /*!99999 b */", "a /*M! b */", "a /*T! b */", "a /*T![x] b */", "SELECT /*+ SET_VAR(x=1) */ 1",
			"@a", "@@a", "?", "a; b", "; a", "", "-- a",
		},
		sinksafe.CodeSyntax: {
			"'a", `'a\'`, "`a", "/* a", "/*/", "x'4g'", `x'\''`, "a --\x01 b", "a\x7f", `\N`, "{d '2020-01-01'}", "a[1]", "a := 1",
			"1. FROM t", "1.from", "1e5from", "1.e", "1e+", "1.2.3", "0XFF", "0B1", "0x", "0xfg", "0b12",
			"t. from", "from .t", "distinct.`t`.a", "order.*", "`t`.1a", "t. 1", "t.x'41'", "t..a", ".t",
			"_utf8mb4'a' 'b'", `N'a' "b"`, "a LIKE b ESCAPE '' 'c'",
			"$$a$$", "$a", "sql_cache", "current_role", "_gb18030 'a'", "a\u00a0b", "a = ‘b’",
		},
	} {
		for _, query := range queries {
			_, err := Lex(query)
			testenv.Refused(t, err, code, query)
		}
	}
}

func TestTokensTellABuiltInCallFromAStoredOne(t *testing.T) {
	tokens, err := Lex("SUM(1) sum (1) sum/**/(1) `sum`(1)")
	require.NoError(t, err)
	var builtIn []bool
	for i := 0; i < len(tokens); i += 4 {
		assert.Equal(t, "sum", Fold(tokens[i].Name()))
		builtIn = append(builtIn, tokens[i].Is("sum") && tokens[i].Touches(tokens[i+1]))
	}
	assert.Equal(t, []bool{true, false, false, false}, builtIn)
	assert.Equal(t, 4, tokens.Index(len("SUM(1)")))
}

func TestParseBoundsDepthButNotLength(t *testing.T) {
	repeat := strings.Repeat
	for name, query := range map[string]string{
		"brackets":      "SELECT " + repeat("(", 250) + "1" + repeat(")", 250),
		"open ones":     "SELECT " + repeat("(", 60_000),
		"a chain":       "SELECT 1" + repeat("+1", 1500),
		"prefixes":      "SELECT " + repeat("NOT ", 3000) + "1",
		"cases":         "SELECT " + repeat("CASE WHEN 1 THEN ", 2500) + "1" + repeat(" END", 2500),
		"chains in one": "SELECT " + repeat("(", 10) + "1" + repeat(repeat("+1", 200)+")", 10),
	} {
		_, err := Parse(query)
		testenv.Refused(t, err, sinksafe.CodeTooDeep, name)
	}
	for name, query := range map[string]string{
		"a list":     "SELECT 1 IN (1" + repeat(", 1", 10_000) + ")",
		"conditions": "SELECT 1" + repeat(" OR (a = 1 AND b = 2)", 2000),
		"branches":   "SELECT CASE a" + repeat(" WHEN 1 THEN 2", 2000) + " END",
		"brackets":   "SELECT " + repeat("(", 100) + "1" + repeat(")", 100),
	} {
		tree, err := Parse(query)
		require.NoError(t, err, name)
		tree.Release()
	}
}

func TestParseContainsAPanic(t *testing.T) {
	_, err := Parse("SELECT " + strings.Repeat("9", 100) + ".5")
	testenv.Refused(t, err, sinksafe.CodeSyntax)

	tree, err := Parse("SELECT 1")
	require.NoError(t, err)
	tree.Release()
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"SELECT t.a, 'b\\'' FROM `t` -- c", "SELECT 1.e, x'4", "SELECT (/*", "WITH a AS (SELECT 1) TABLE a;"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		tree, err := Parse(query)
		if err != nil {
			require.NotEmpty(t, sinksafe.Code(err))
			return
		}
		defer tree.Release()
		end := 0
		for _, token := range tree.Tokens {
			require.LessOrEqual(t, end, token.Start)
			require.Equal(t, query[token.Start:token.End], token.Text)
			end = token.End
		}
	})
}
