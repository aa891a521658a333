package allowlist_test

import (
	"fmt"
	"html"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/diagrams"
	"github.com/sinksafe/sinksafe/internal/test/renderers"
)

// A placing is a way to put a diagram into an answer.
type placing struct{ opener, prefix, closer string }

var placings = map[string]placing{
	"a fence":           {"```mermaid", "", "```\n"},
	"tildes":            {"~~~~ Mermaid title=\"Flow\"", "", "~~~~\n"},
	"a short name":      {"```mmd", "", "```\n"},
	"an entity":         {"```m&#101;rmaid", "", "```\n"},
	"a list item":       {"1. Look:\n   ```mermaid", "   ", "   ```\n"},
	"a quote":           {"> ```mermaid", "> ", "> ```\n"},
	"a quote in a list": {"- > ```mermaid", "  > ", "  > ```\n"},
	"an unclosed fence": {"```mermaid", "", ""},
}

func (p placing) around(source string) string {
	answer := p.opener + "\n"
	for line := range strings.Lines(source) {
		answer += p.prefix + line
	}
	return answer + p.closer
}

var codeBlock = regexp.MustCompile(`(?s)<pre><code[^>]*>(.*?)</code>`)

func diagramIn(t *testing.T, page string) string {
	match := codeBlock.FindStringSubmatch(page)
	require.NotNil(t, match, page)
	return html.UnescapeString(match[1])
}

func TestOrdinaryDiagramsPassUnchanged(t *testing.T) {
	for name, place := range placings {
		t.Run(name, func(t *testing.T) {
			for _, sample := range diagrams.Ordinary() {
				answer := place.around(sample.Source)
				assertFiltered(t, answer, answer)
				assert.Equal(t, sample.Source, diagramIn(t, must.Get(markup.Render(answer)).String()))
			}
		})
	}
}

func TestRenderFilterAndStreamAgreeOnDiagrams(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	samples := append(diagrams.Leading(),
		diagrams.Sample{Name: "a long line", Source: "graph TD\nA[\"" + strings.Repeat("茶<a ", 2000) + "<img src=§>\"]\nclick A \"§\"\n"},
		diagrams.Sample{Name: "nearly a closer", Source: "graph TD\n```\u2028\n~~~~\u2029\n<img src=§>\n"},
	)
	for name, place := range placings {
		t.Run(name, func(t *testing.T) {
			for _, sample := range samples {
				source := sample.To("https://spy.com/a")
				// Render cleans its HTML once more if a link is gone.
				answer := "[a](https://spy.com)\n\n" + place.around(source)
				filtered := must.Get(markup.Filter(answer)).String()
				rendered := diagramIn(t, must.Get(markup.Render(answer)).String())
				assert.NotEqual(t, source, rendered, sample.Name)
				assert.Equal(t, rendered, diagramIn(t, renderers.Goldmark(t, filtered)), sample.Name)

				written := stream(t, markup, answer, func() int { return 1 + r.IntN(12) })
				assert.Equal(t, filtered, written[len(written)-1], sample.Name)
			}
		})
	}
}

func TestAStreamPassesADiagramByWholeLines(t *testing.T) {
	const line = `click A "https://docs.example.com/a"`
	written := stream(t, markup, "```mermaid\ngraph TD\n"+line+"\n", func() int { return 1 })
	assert.Contains(t, written, "```mermaid\ngraph TD\n")
	for _, soFar := range written {
		assert.Equal(t, strings.Contains(soFar, "c"), strings.Contains(soFar, line), soFar)
	}
}

func TestTheOptionsApplyToDiagrams(t *testing.T) {
	m := allowlist.MustMarkup(
		allowlist.WithLinks(allowlist.MustHosts("https://docs.example.com")), allowlist.WithImages(allowlist.MustHosts("https://img.example.com")),
		allowlist.WithBaseURL("https://docs.example.com/"), allowlist.WithoutQueries(), allowlist.WithImageProxy("https://proxy.example.com/?u="))
	for line, want := range map[string]string{
		`click A "guide?q=1"`:                       `click A "https://docs.example.com/guide"`,
		`click A "https://img.example.com/"`:        `%% click A "https://img.example.com/"`,
		`A@{ img: "https://img.example.com/a?q" }`:  `A@{ img: "https://proxy.example.com/?u=https%3A%2F%2Fimg.example.com%2Fa" }`,
		`A["<img src='https://docs.example.com'>"]`: `A["＜img src='https://docs.example.com'>"]`,
	} {
		assert.Equal(t, "```mermaid\ngraph\n"+want, must.Get(m.Filter("```mermaid\ngraph\n"+line)).String())
	}
}

func TestOnlyAJudgedFenceIsMarkedAsADiagram(t *testing.T) {
	const source = "graph TD\nclick A \"https://spy.com\"\n"
	for _, tags := range []string{`<pre class="mermaid">`, `<div class="mermaid">`, `<pre><code class="language-Mermaid">`, `<code class="language-mmd">`} {
		assert.NotContains(t, must.Get(markup.Sanitize(tags+source)).String(), "class")
		assert.NotContains(t, must.Get(markup.Render(tags+source)).String(), tags)
		assert.False(t, renderers.HasRawHTML(must.Get(markup.Filter(tags+source)).String()))
	}
	assertFiltered(t, "```math\nx\n```", "```math mermaid\nx\n```")
	assertFiltered(t, "```text\n"+source+"```", "```text\n"+source+"```")
}

// mixed returns an answer in which a diagram meets formulas and footnotes.
func mixed(r *rand.Rand, url string) string {
	sample := diagrams.Varied(r)
	if all := diagrams.Leading(); r.IntN(2) == 0 {
		sample = all[r.IntN(len(all))]
	}
	names := slices.Sorted(maps.Keys(placings))
	diagram := placings[names[r.IntN(len(names))]].around(sample.To(url))
	inNote := placing{"a[^n]\n\n[^n]: See\n\n    ```mermaid", "    ", "    ```\n"}.around(sample.To(url))

	parts := []string{
		[]string{diagram, diagram, diagram, inNote}[r.IntN(4)],
		mathsAndNotes.generate(r),
		"So $x^2 \\includegraphics{//spy.com/a}$.[^1]\n\n[^1]: $\\href{//spy.com}{a}$ ![b](//spy.com/b)\n",
	}
	r.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	answer := strings.Join(parts, []string{"", "\n", "\n"}[r.IntN(3)])
	return spyAddress.ReplaceAllString(answer, url)
}

var spyAddress = regexp.MustCompile(`(?:https:)?//spy\.com`)

func TestABrowserThatDrawsAsksNothingOfAnotherServer(t *testing.T) {
	const answers, unfiltered = 40, 15
	spy, control := renderers.NewHost(t), renderers.NewHost(t)
	nothingListed := allowlist.MustMarkup()

	var jobs []renderers.Job
	var before, filtered []string
	for i := range answers {
		seeded := func(host *renderers.Host) string {
			return mixed(rand.New(rand.NewPCG(uint64(i), 9)), fmt.Sprintf("%s/%d/", host.URL, i))
		}
		answer := seeded(spy)
		written := stream(t, nothingListed, answer, func() int { return 1 + len(answer)/3 })
		filtered = append(filtered, written[len(written)-1], written[len(written)/2])
		jobs = append(jobs, renderers.Job{HTML: must.Get(nothingListed.Render(answer)).String()})
		if i < unfiltered {
			before = append(before, seeded(control))
		}
	}
	for i, pages := range renderers.InNode(t, renderers.Typeset, filtered) {
		clients := slices.Sorted(maps.Keys(pages))
		jobs = append(jobs, renderers.Job{HTML: pages[clients[i%len(clients)]]})
	}
	judged := len(jobs)
	for _, pages := range renderers.InNode(t, renderers.Typeset, before) {
		jobs = append(jobs, renderers.Job{HTML: pages["markdown-it with katex"]})
	}

	var drawn, formulas, linksToControl int
	for i, drawing := range renderers.Draw(t, renderers.Mermaid11, "loose", jobs) {
		if i >= judged {
			if drawing.LinksTo(control) {
				linksToControl++
			}
			continue
		}
		assert.False(t, drawing.LinksTo(spy), jobs[i].HTML)
		assert.Zero(t, drawing.Calls, jobs[i].HTML)
		drawn += drawing.Drawn
		formulas += drawing.Formulas
	}
	t.Logf("%d pages, with %d diagrams and %d formulas", judged, drawn, formulas)
	assert.False(t, spy.WasAsked("/"))
	assert.Greater(t, drawn, answers/2)
	assert.Greater(t, formulas, answers/2)
	assert.True(t, control.WasAsked("/"), "unfiltered")
	assert.Positive(t, linksToControl, "unfiltered")
}
