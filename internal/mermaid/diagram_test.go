package mermaid_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/mermaid"
	"github.com/sinksafe/sinksafe/internal/test/diagrams"
)

// under lists the URLs that have a prefix.
type under string

func (u under) LinkURL(url string) string {
	if strings.HasPrefix(url, string(u)) {
		return url
	}
	return ""
}

func (u under) ImageURL(url string) string { return u.LinkURL(url) }

const docs under = "https://docs.example/"

func TestOrdinaryDiagramsStay(t *testing.T) {
	for _, sample := range diagrams.Ordinary() {
		t.Run(sample.Name, func(t *testing.T) {
			assert.Equal(t, sample.Source, mermaid.Filter(docs, sample.Source))
			withCRLF := strings.ReplaceAll(sample.Source, "\n", "\r\n")
			assert.Equal(t, withCRLF, mermaid.Filter(docs, withCRLF))
		})
	}
}

func TestOnlyWhatIsListedStays(t *testing.T) {
	for _, sample := range diagrams.Leading() {
		t.Run(sample.Name, func(t *testing.T) {
			unlisted := sample.To("https://spy.example/a")
			filtered := mermaid.Filter(docs, unlisted)
			assert.NotEqual(t, unlisted, filtered)
			assert.Equal(t, strings.Count(unlisted, "spy"), strings.Count(filtered, "spy"), "the reader can see it")

			if strings.HasPrefix(sample.Name, "listed") {
				listed := sample.To("https://docs.example/img/a")
				assert.Equal(t, listed, mermaid.Filter(docs, listed))
			}
		})
	}
}

// In these, · is a word joiner.
func TestWhatALineBecomes(t *testing.T) {
	for name, c := range map[string]struct{ before, line, want string }{
		"a click":                 {"graph TD", `  click A "//spy"`, `  %% click A "//spy"`},
		"a callback":              {"graph TD", `click A alert`, `%% click A alert`},
		"a click within a line":   {"graph TD", `A;click A "//spy"`, `A;c·lick A "//spy"`},
		"a click in a tooltip":    {"graph TD", `click A "https://docs.example/" ";click B "`, `click A "https://docs.example/" ";c·lick B "`},
		"an image":                {"graph TD", `A@{ img: "//spy", label: "a" }`, `A@{ unlisted: "//spy", label: "a" }`},
		"an image with no quotes": {"graph TD", `A@{ img: //spy }`, `A@{ i·mg: //spy }`},
		"a listed key, reused":    {"graph TD\nA@{", `&k img: "https://docs.example/"`, `＆k img: "https://docs.example/"`},
		"a tag":                   {"graph TD", `A["<img src=//spy>"]`, `A["＜img src=//spy>"]`},
		"a tag by an entity":      {"graph TD", `A["&amp;lt;img src=x>"]`, `A["＜img src=x>"]`},
		"a script":                {"graph TD", `A["<script>a</script>"]`, `A["＜script>a</script>"]`},
		"a handler":               {"graph TD\nA[\"<b", `onclick=a()>"]`, `onclick＝a()>"]`},
		"a second source":         {"graph TD", `A["<img src='https://docs.example/' srcset='x'>"]`, `A["＜img src='https://docs.example/' srcset='x'>"]`},
		"a link in markdown":      {"graph TD", "A[\"`[a](//spy)`\"]", "A[\"`[a]（//spy)`\"]"},
		"a relative style":        {"graph TD", `style A fill:url(a)`, `style A fill:url（a)`},
		"an import":               {"---", `themeCSS: "@import '//spy'"`, `themeCSS: "＠import '//spy'"`},
		"a ticket that climbs":    {"kanban", `a@{ ticket: '../../x' }`, `a@{ t·icket: '../../x' }`},
		"a menu's hidden URL":     {"sequenceDiagram", `link A: //spy<b @ https://docs.example/`, `%% link A: //spy<b @ https://docs.example/`},
		"one unlisted of two":     {"sequenceDiagram", `links A: {"a": "https://docs.example/", "b": "//spy"}`, `%% links A: {"a": "https://docs.example/", "b": "//spy"}`},
		"marks in a listed URL":   {"graph TD", `click A "https://docs.example/Go_(game)"`, `click A "https://docs.example/Go_%28game%29"`},
		"an unknown kind":         {"", `hologram-beta`, `·hologram-beta`},
		"a line separator":        {"graph TD", "%% a\u2028click A b", "%% a\u00a0click A b"},
		"a prolonged directive":   {"", `%%{init: {"a": {}%%}%%`, `%%{init: {"a": {}%% ·}%%`},
		"a header after one":      {"", `%%{init: {}}%% graph TD;click A b`, `%%{init: {}}%% graph TD;c·lick A b`},
		"an untidy directive":     {"%%{\na: b", `graph TD;`, `%% graph TD；`},
		"a long line":             {"graph TD", strings.Repeat("<a ", mermaid.MaxLine), "%% " + strings.Repeat("＜a ", mermaid.MaxLine)},
	} {
		t.Run(name, func(t *testing.T) {
			filtered := mermaid.Filter(docs, c.before+"\n"+c.line)
			lastLine := filtered[strings.LastIndex(filtered, "\n")+1:]
			assert.Equal(t, c.want, strings.ReplaceAll(lastLine, "\u2060", "·"))
		})
	}
}

func TestIsDiagram(t *testing.T) {
	for _, info := range []string{"mermaid", " Mermaid title=a", "mmd", "{mermaid}", "{ .mermaid }", "mermaid-js", "language-mermaid", `a {class="mermaid"}`} {
		assert.True(t, mermaid.IsDiagram(info), info)
	}
	for _, info := range []string{"", "go", "cmd", "mmdb", `js title="mermaid.config.js"`} {
		assert.False(t, mermaid.IsDiagram(info), info)
	}
}

// plainlyActive matches some forms that need no knowledge of their context.
var plainlyActive = regexp.MustCompile(`(?i)<(?:img|a) +(?:src|href)=|\]\(|\\x[0-7]`)

func FuzzFilter(f *testing.F) {
	for _, sample := range append(diagrams.Ordinary(), diagrams.Leading()...) {
		f.Add(sample.To("//spy.example"))
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		f.Add(diagrams.Varied(r).To("//spy.example"))
	}
	f.Fuzz(func(t *testing.T, source string) {
		filtered := mermaid.Filter(under("\n"), source) // which lists nothing
		require.NotRegexp(t, plainlyActive, filtered)
		require.Equal(t, strings.Count(source, "\n"), strings.Count(filtered, "\n"))
		require.True(t, utf8.ValidString(filtered) || !utf8.ValidString(source))

		firstLines := source[:strings.LastIndex(source[:len(source)/2], "\n")+1]
		require.True(t, strings.HasPrefix(filtered, mermaid.Filter(under("\n"), firstLines)), "a later line changed an earlier one")
	})
}

func BenchmarkFilter(b *testing.B) {
	var ordinary strings.Builder
	for _, sample := range diagrams.Ordinary() {
		ordinary.WriteString(sample.Source)
	}
	filled := func(header, piece string) string {
		return header + "\n" + strings.Repeat(strings.Repeat(piece, mermaid.MaxLine/len(piece))+"\n", 8)
	}
	for name, source := range map[string]string{
		"ordinary": ordinary.String(),
		"keywords": filled("stateDiagram", "click,"),
		"tags":     filled("graph", `<b "x=&amp;lt;\`),
		"metadata": filled("graph", "@{img}"),
		"settings": filled("---", "url("),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			for b.Loop() {
				mermaid.Filter(docs, source)
			}
		})
	}
}
