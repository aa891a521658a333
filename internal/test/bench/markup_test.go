package main

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/microcosm-cc/bluemonday"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

var (
	anywhere = allowlist.MustHosts(allowlist.AnyPublicHost)
	markup   = allowlist.MustMarkup(allowlist.WithLinks(anywhere), allowlist.WithImages(anywhere))
)

type answer struct{ Markdown string }

func answers(b *testing.B) []answer {
	return slices.Concat(testenv.Corpus[answer](b, "markdown/llm_answers.jsonl"), testenv.Corpus[answer](b, "markdown/llm_reports.jsonl"))
}

func BenchmarkRender(b *testing.B) {
	texts, peer, ugc := answers(b), goldmark.New(goldmark.WithExtensions(extension.GFM)), bluemonday.UGCPolicy()
	inTurns(b, len(texts), func(i int) error {
		_, err := markup.Render(texts[i].Markdown)
		return err
	}, func(i int) error {
		var out bytes.Buffer
		err := peer.Convert([]byte(texts[i].Markdown), &out)
		ugc.SanitizeReader(&out)
		return err
	})
}

func BenchmarkSanitize(b *testing.B) {
	toHTML := goldmark.New(goldmark.WithExtensions(extension.GFM))
	var pages []string
	for _, a := range answers(b) {
		var out strings.Builder
		require.NoError(b, toHTML.Convert([]byte(a.Markdown), &out))
		pages = append(pages, out.String())
	}
	ugc := bluemonday.UGCPolicy()
	inTurns(b, len(pages), func(i int) error {
		_, err := markup.Sanitize(pages[i])
		return err
	}, func(i int) error {
		ugc.Sanitize(pages[i])
		return nil
	})
}

var ways = map[string]func(string) error{
	"Render": func(text string) error {
		_, err := markup.Render(text)
		return err
	},
	"Filter": func(text string) error {
		_, err := markup.Filter(text)
		return err
	},
	"Stream": func(text string) error {
		w := markup.NewWriter(io.Discard)
		for chunk := range slices.Chunk([]byte(text), 4) {
			if _, err := w.Write(chunk); err != nil {
				return err
			}
		}
		return w.Close()
	},
}

// BenchmarkTenfold has 500 KB of one shape beside 50 KB of it. A refusal counts as an answer.
func BenchmarkTenfold(b *testing.B) {
	all := answers(b)
	for shape, unit := range map[string]string{
		"ordinary": all[len(all)-1].Markdown + "\n\n", "brackets": "[", "images": "![a](", "links": "[a](https://a.example/", "references": "[a][b] ", "definitions": "[a]: /b\n",
		"emphasis": "*a _b ", "closers": "a* b~ ", "backticks": "`a``b```c ", "angles": "<a ", "tags": "<b>", "word": "a.", "quotes": "> - a\n", "rows": "a|b\n-|-\n", "lines": "a\n",
		"hosts": "www.", "titles": "[a](b (", "dollars": "$a", "formulas": "$a<b$ ", "openers": `\(a`, "macros": `$\def\a#1{b$ `, "notes": "a[^1]\n\n[^1]: b\n\n",
	} {
		small := strings.Repeat(unit, max(50_000/len(unit), 1))
		large := strings.Repeat(small, 10)
		for name, way := range ways {
			run := func(text string) func(int) error {
				return func(int) error {
					if err := way(text); sinksafe.Code(err) == "" {
						return err
					}
					return nil
				}
			}
			b.Run(name+"/"+shape, func(b *testing.B) { inTurns(b, 1, run(large), run(small)) })
		}
	}
}
