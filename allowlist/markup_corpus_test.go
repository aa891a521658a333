package allowlist_test

import (
	"math/rand/v2"
	"net/url"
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

type sample struct {
	ID, Section, Markdown, HTML string
	Example                     int
	Features                    []string
}

const suiteBase = "https://suite.example/"

// normal spells HTML in one way. It reports whether every URL is one that can be listed.
func normal(page string, listed allowlist.Hosts) (string, bool) {
	var spelt strings.Builder
	listable := true
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		if token.Type == html.SelfClosingTagToken {
			token.Type = html.StartTagToken
		}
		for i, a := range token.Attr {
			if a.Key == "href" || a.Key == "src" {
				if u, err := must.Get(url.Parse(suiteBase)).Parse(a.Val); err == nil {
					a.Val = u.String()
				}
				u, err := listed.Check(a.Val)
				token.Attr[i].Val, _ = url.PathUnescape(u.String())
				listable = listable && err == nil
			}
		}
		slices.SortFunc(token.Attr, func(a, b html.Attribute) int { return strings.Compare(a.Key, b.Key) })
		spelt.WriteString(token.String())
	}
	return strings.NewReplacer(">\n", ">", "\n<", "<").Replace(spelt.String()), listable
}

func TestMarkdownSuitesCorpus(t *testing.T) {
	all := allowlist.MustHosts(allowlist.AnyPublicHost, "http://localhost:5001")
	m := allowlist.MustMarkup(allowlist.WithLinks(all), allowlist.WithImages(all), allowlist.WithBaseURL(suiteBase))
	results := map[string]int{}
	for _, s := range slices.Concat(testenv.Corpus[sample](t, "markdown/commonmark.jsonl"), testenv.Corpus[sample](t, "markdown/gfm.jsonl")) {
		want, listable := normal(s.HTML, all)
		got, _ := normal(must.Get(m.Render(s.Markdown)).String(), all)
		switch {
		case got == want:
			results["same"]++
		case renderers.HasRawHTML(s.Markdown):
			results["raw HTML"]++
		case !listable || strings.Contains(s.HTML, "%5C"):
			results["a URL that Hosts refuses"]++
		case strings.Contains(s.Markdown, "://") && strings.Count(got, "<a")+strings.Count(got, "<code") > strings.Count(want, "<a")+strings.Count(want, "<code"):
			results["a bare URL is a link wherever it stands"]++
		case s.Section == "Strikethroughs" && strings.Count(got, "<del>") < strings.Count(want, "<del>"):
			results["single tildes"]++
		case s.Section == "Footnotes" && strings.Contains(got, "doc-endnotes"):
			results["footnotes"]++
		default:
			assert.Equal(t, want, got, "%s %d: %q", s.Section, s.Example, s.Markdown)
		}
	}
	testenv.Figure(t, "Markup.Render", "Examples of CommonMark and GFM", "%d match. The rest differ by a [stated rule](answers.md#rendering): raw HTML (%d), "+
		"a URL that `Hosts` refuses (%d), a bare URL that GFM links and CommonMark does not (%d), a single `~` (%d), and the markup of footnotes (%d).",
		results["same"], results["raw HTML"], results["a URL that Hosts refuses"], results["a bare URL is a link wherever it stands"], results["single tildes"], results["footnotes"])
}

func TestAnswersCorpus(t *testing.T) {
	samples := slices.Concat(testenv.Corpus[sample](t, "markdown/llm_answers.jsonl"), testenv.Corpus[sample](t, "markdown/llm_reports.jsonl"))
	all := allowlist.MustHosts(allowlist.AnyPublicHost)
	open := allowlist.MustMarkup(allowlist.WithLinks(all), allowlist.WithImages(all))
	r, refused, plain, untouched := rand.New(rand.NewPCG(1, 2)), 0, 0, 0
	var held []int
	for _, s := range samples {
		if _, err := markup.Render(s.Markdown); !assert.NoError(t, err, s.ID) {
			refused++
			continue
		}
		for _, m := range []allowlist.Markup{markup, open} {
			var out strings.Builder
			w := m.NewWriter(&out)
			for text := s.Markdown; text != ""; {
				n := min(1+r.IntN(8), len(text))
				must.Get(w.Write([]byte(text[:n])))
				text, held = text[n:], append(held, w.(interface{ Held() int }).Held())
			}
			require.NoError(t, w.Close())
			require.Equal(t, must.Get(m.Filter(s.Markdown)).String(), out.String(), s.ID)
		}

		filtered, rendered := must.Get(markup.Filter(s.Markdown)).String(), must.Get(markup.Render(s.Markdown))
		assert.Empty(t, unlisted(renderers.Goldmark(t, filtered)), s.ID)
		if slices.ContainsFunc(s.Features, func(f string) bool { return slices.Contains([]string{"link", "image", "bare_url", "html"}, f) }) {
			continue
		}
		if plain++; filtered == s.Markdown {
			untouched++
		}
		assert.Equal(t, rendered.String(), must.Get(markup.Render(filtered)).String(), s.ID)
	}
	slices.Sort(held)
	testenv.Rate(t, "allowlist.Markup", "Answers and reports by models", refused, len(samples),
		"The %d with no link, image or HTML render the same after `Filter`, and %d keep every byte. In chunks of 1 to 8 bytes, a stream holds back a median of %d bytes, and %d at the 99th percentile.",
		plain, untouched, held[len(held)/2], held[len(held)*99/100])
}
