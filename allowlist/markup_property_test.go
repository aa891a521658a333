package allowlist_test

import (
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/renderers"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

var markup = allowlist.MustMarkup(
	allowlist.WithLinks(allowlist.MustHosts("https://docs.example.com")), allowlist.WithImages(allowlist.MustHosts("https://img.example.com")))

var harmlessTags = strings.Fields(`p br hr h1 h2 h3 h4 h5 h6 blockquote pre code ul ol li table thead tbody tr th td input a img
	b i u s em strong del ins mark small sub sup kbd`)

var harmlessAttributes = strings.Fields("alt title class align style start type checked disabled")

// unlisted returns the first thing in a page that markup should not have let through.
func unlisted(page string) string {
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case token.Type == html.TextToken:
		case !slices.Contains(harmlessTags, token.Data):
			return token.String()
		default:
			for _, a := range token.Attr {
				host := ""
				if u, err := url.Parse(strings.ReplaceAll(a.Val, "%", "_")); err == nil {
					host = strings.ToLower(u.Scheme + "://" + strings.TrimSuffix(u.Host, "."))
				}
				link := a.Key == "href" && (host == "https://docs.example.com" || strings.HasPrefix(a.Val, "#"))
				if image := a.Key == "src" && host == "https://img.example.com"; !link && !image && !slices.Contains(harmlessAttributes, a.Key) {
					return token.String()
				}
			}
		}
	}
	return ""
}

// The pieces of generated markdown.
var (
	prefixes   = []string{"", "", "", "", " ", "  ", "   ", "    ", "     ", "\t", "> ", ">", "- ", "- ", "* ", "-   ", "-\t", "-", "1. ", "2. ", "10) ", "# "}
	wholeLines = []string{
		"", "", "", "```", "```", "````", "~~~", "```go", "``` a|b", "```~", "```\t", "---", "===", "-|-", "|-|-|", "a|b", ":-", "* * *", "<br>", "text", "text", "茶", "\u00a0",
		"[a]: https://docs.example.com", "[a]: https://img.example.com/a.png 't'", "[a]: //spy.com", "[a]:", "[^1]: two words", `"title"`,
	}
	payloads = []string{
		"<img src=//spy.com>", "![a](//spy.com/a)", "[a](https://spy.com)", "https://spy.com/a", "www.spy.com", "spy.com", "a@spy.com", "<https://spy.com>", "![a]", "![b][a]",
		"[a](https://docs.example.com/a)", "![a](https://img.example.com/a)", "https://docs.example.com", "https://docs.example.com/?u=https://spy.com,,spy.com",
	}
	fragments = []string{
		"`", "`", "`", "``", "```", "[", "[", "]", "]", "![", "](", "](//spy.com)", "](https://docs.example.com/(spy.com) \"spy.com\")", "](x)", "]:", "][a]", "(", ")", "<", ">", "|", `\`, `\`,
		"*", "**", "_", "~~", "~~~", " ", " ", " ", "a", "a", "!", ":", "/", "//", ".", "com", "www", "http", "@", `"`, "'", "&", "&#46;", "&lt;", "&#104;ttps://", "<b>", "<kbd>", "</b>", "<!--",
		"img src=//spy.com>", "茶", "。", "\u2028", "\u202e", "\r", "\f", "-", "#", "$", "1.", "{",
	}
)

var markers = regexp.MustCompile(`[^>\t]`)

// generate uses only a few pieces in each text, so that they meet each other often.
func generate(r *rand.Rand) string {
	pick := func(from []string) string { return from[r.IntN(len(from))] }
	few := func(from []string, n int, always ...string) []string {
		for range n {
			always = append(always, pick(from))
		}
		return always
	}
	prefixes, wholeLines := few(prefixes, 4, "", ""), few(wholeLines, 3, "", "```")
	payloads, fragments := few(payloads, 2, payloads[r.IntN(2)]), few(fragments, 2+r.IntN(6))

	var b strings.Builder
	prefix, blocky := "", r.IntN(2) == 0
	for lines := 1 + r.IntN(map[bool]int{true: 10, false: 3}[blocky]); lines > 0; lines-- {
		if r.IntN(2) == 0 { // otherwise stay in the last line's containers
			prefix = prefix[:r.IntN(len(prefix)+1)] + pick(prefixes)
		}
		b.WriteString(prefix)
		prefix = markers.ReplaceAllString(prefix, " ")
		switch n := r.IntN(10); {
		case n < 6 && blocky, n < 2:
			b.WriteString(pick(wholeLines))
		case n < 9 && blocky:
			b.WriteString(payloads[0])
		default:
			for range 1 + r.IntN(8) {
				span := "`" + pick(fragments) + pick(payloads) + pick(fragments) + "`"
				b.WriteString(pick([][]string{payloads, fragments, fragments, fragments, {span, span, "`" + span + "`"}}[r.IntN(5)]))
			}
		}
		b.WriteString(pick([]string{"\n", "\n", "\n", "\n", "\r\n"}))
	}
	return b.String()
}

// stream returns what has been written after each chunk, and at the end.
func stream(t *testing.T, m allowlist.Markup, text string, chunk func() int) (prefixes []string) {
	var out strings.Builder
	w := m.NewWriter(&out)
	for text != "" {
		n := min(chunk(), len(text))
		_, err := w.Write([]byte(text[:n]))
		require.NoError(t, err)
		text, prefixes = text[n:], append(prefixes, out.String())
	}
	require.NoError(t, w.Close())
	return slices.Compact(append(prefixes, out.String()))
}

// generated calls check with batches of texts, and of what the filter wrote for each:
// all of it, and as much as it had at some point.
func generated(t *testing.T, check func(texts, outputs []string)) {
	r := rand.New(rand.NewPCG(1, 2))
	for range testenv.Rounds(2) {
		var texts, outputs []string
		for range 10_000 {
			text := generate(r)
			written := stream(t, markup, text, func() int { return 1 + r.IntN(12) })
			require.Equal(t, must.Get(markup.Filter(text)).String(), written[len(written)-1], "%q", text)
			texts, outputs = append(texts, text, text), append(outputs, written[len(written)-1], written[r.IntN(len(written))])
		}
		check(texts, outputs)
	}
}

func TestGeneratedMarkdown(t *testing.T) {
	harmful := 0
	generated(t, func(texts, outputs []string) {
		for i, output := range outputs {
			assert.Empty(t, unlisted(renderers.Goldmark(t, output)), "%q from %q", output, texts[i])
			if i%2 == 0 {
				assert.Empty(t, unlisted(must.Get(markup.Render(texts[i])).String()), "%q", texts[i])
				harmful += min(len(unlisted(renderers.Goldmark(t, texts[i]))), 1)
			}
		}
	})
	assert.Greater(t, harmful, 5000, "the generated texts are harmful unless filtered")
}

func TestGeneratedMarkdownInOtherRenderers(t *testing.T) {
	generated(t, func(texts, outputs []string) {
		for i, pages := range renderers.InNode(t, outputs) {
			for name, page := range pages {
				assert.Empty(t, unlisted(page), "%s: %q from %q", name, outputs[i], texts[i])
			}
		}
	})
}

func FuzzFilter(f *testing.F) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		f.Add(generate(r), uint8(r.IntN(8)))
	}
	for _, brokenNesting := range []string{"[a ![b](<c](d) `e](f", "> - ```\n> [a\n- ](b)\n```", "<a href='[b](c'>**d*</b>](e)", "| [a | ](b\n|-\n[c]: <d"} {
		f.Add(brokenNesting, uint8(1))
	}
	f.Fuzz(func(t *testing.T, text string, chunk uint8) {
		written := stream(t, markup, text, func() int { return 1 + int(chunk) })
		require.Equal(t, must.Get(markup.Filter(text)).String(), written[len(written)-1])
		for _, output := range []string{written[len(written)/2], written[len(written)-1]} {
			require.Empty(t, unlisted(renderers.Goldmark(t, output)), "%q", output)
		}
		if page, err := markup.Render(text); err == nil {
			require.Empty(t, unlisted(page.String()))
		}
	})
}
