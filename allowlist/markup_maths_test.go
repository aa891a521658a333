package allowlist_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/renderers"
)

// formulas must mean the same after Render and after Filter, between any delimiters.
var formulas = []string{
	`E[X](1-p)`, `0<x<1`, `x \in [0, 1)`, `(0, 1]`, `\pi r^2`, `a*b*c`, `a_1 + b_1`, `n![x]`, `a<b>c`, `f[x]: y`, `\{a\}\,\%`, `a~b~c`, `2x`, `1.5 + x.co`,
	`\sqrt[3](8)`, `\text{if a<b, see example.com}`, `\text{[a](b)}`, `\left[a\right](b)`, `a@b`, `a//b`, `面积 = 长 \times 宽`,
	`\begin{matrix}a&b\\[2pt]c&d\end{matrix}`, `\color{red}{a}\textcolor{#00ff00}{b}\cancel{c}\cancel d`, `\fcolorbox{red}{blue}{a}`,
	`\def\arraystretch{1.5}\begin{array}{c}a\\b\end{array}`, `\newcommand{\sq}[1]{#1^2}\sq{x}`,
	`\href{https://docs.example.com/a?b=c}{x}`, `\url{https://docs.example.com/a}`, `\includegraphics[height=0.8em]{https://img.example.com/a.png}`,
}

func TestFormulasKeepTheirMeaning(t *testing.T) {
	var texts, sources, marked, filtered []string
	for _, formula := range formulas {
		for _, shape := range []string{
			"So $…$ holds.", "So $$…$$ holds.", `So \(…\) holds.`, `\[…\]`, "$$\n…\n$$", "- a\n  \\[\n  …\n  \\]", "> $$\r\n> …\r\n> $$\r\n",
			"So:\n$$  \n…\n=\n- y\n$$  \nholds.", "- $$…$$ holds.",
		} {
			tex := formula
			text := strings.Replace(shape, "…", tex, 1)
			found := markedTeX(must.Get(markup.Render(text)).String())
			require.Len(t, found, 1, text)
			output := must.Get(markup.Filter(text)).String()
			assertFiltered(t, output, text)
			texts = append(texts, text)
			if strings.Contains(shape, "- y") {
				tex += "=-y"
			}
			sources = append(sources, tex)
			marked = append(marked, found[0])
			filtered = append(filtered, output)
		}
	}

	want := renderers.InNode(t, renderers.KaTeX, sources)
	afterRender := renderers.InNode(t, renderers.KaTeX, marked)
	before := renderers.InNode(t, renderers.Maths, texts)
	after := renderers.InNode(t, renderers.Maths, filtered)
	withoutMaths := renderers.InNode(t, renderers.Plain, filtered)
	for i, text := range texts {
		require.NotEmpty(t, want[i]["katex"], text)
		assert.Equal(t, formulasIn(want[i]["katex"]), formulasIn(afterRender[i]["katex"]), text)
		for client, page := range after[i] {
			if read := formulasIn(before[i][client]); len(read) > 0 {
				assert.Equal(t, read, formulasIn(page), "%s: %q", client, filtered[i])
			}
		}
		for client, page := range withoutMaths[i] {
			assert.Empty(t, unlistedIn(client, page), "%s: %q", client, filtered[i])
		}
	}
}

func TestRenderMarksFormulas(t *testing.T) {
	inline := func(tex string) string { return `<span class="math inline">\(` + html.EscapeString(tex) + `\)</span>` }
	display := func(tex string) string { return `<span class="math display">\[` + html.EscapeString(tex) + `\]</span>` }
	tests := []struct{ name, text, want string }{
		{"dollars", "a $0<x$.", "<p>a " + inline("0<x") + ".</p>"},
		{"padded dollars", "$ x + y $", "<p>" + inline(" x + y ") + "</p>"},
		{"within words", "H$_2$O, $n$th, 设$x$为", "<p>H" + inline("_2") + "O, " + inline("n") + "th, 设" + inline("x") + "为</p>"},
		{"after a price", "$5 for $x$", "<p>$5 for " + inline("x") + "</p>"},
		{"side by side", "$a$$b$", "<p>" + inline("a") + inline("b") + "</p>"},
		{"lines that look like blocks", "a\n$$\nx\n=\n- y\n$$\nb", "<p>a</p>\n<p>" + display("\nx\n=\n- y\n") + "</p>\n<p>b</p>"},
		{"text after a block", "\\[x\n= y\\] so", "<p>" + display("x\n= y") + "</p>\n<p>so</p>"},
		{"a closer that starts its line", "a $$\nx\n$$ b\n$$y$$", "<p>a " + display("\nx\n") + " b\n" + display("y") + "</p>"},
		{"over the lines of a quote", "> a \\(x\n> y\\)", "<blockquote>\n<p>a " + inline("x\ny") + "</p>\n</blockquote>"},
		{"a fence", "```math\nx\n```", "<p>" + display("x\n") + "</p>"},
		{"in bold", "**$x$**", "<p><strong>" + inline("x") + "</strong></p>"},
		{"in an alt text", "![$x$](https://img.example.com/a)", `<p><img src="https://img.example.com/a" alt="x"></p>`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			assert.Equal(t, tt.want+"\n", must.Get(markup.Render(tt.text)).String())
		})
	}
}

func TestPricesAreNoFormulas(t *testing.T) {
	for _, text := range []string{
		"$5 and $6", "$5-$10", "$5/$6", "$5–10 or US$6", "5$ or 6$", "$ 5 and $ 6", "$5 (US$)", "**$5** or **6$**", "价格$5，运费$6", "从$5到10$", "$HOME/$USER", "$PATH:$HOME",
		"in $ or $ terms", "From $$ to $$$", "| $5 | 6$ |\n|-|-|", `\$a\$`, `\[1\] and file\(s\)`, "`$a$`", "$5, see [a](https://docs.example.com/a) or $6",
		"$5. Run `echo $HOME` and `ls`.", "Let $x$ be `$a<T>`, or `\\href{a}{b}`.", "$$\nx\n$$\n\n```tex\n$$\\def\\a{b}$$\n```\n", `C:\style\url`,
	} {
		assertFiltered(t, text, text)
		if !strings.Contains(text, "x") {
			assert.Empty(t, markedTeX(must.Get(markup.Render(text)).String()), text)
		}
	}
}

func TestTeXThatLinksOrLoadsIsJudged(t *testing.T) {
	tests := []struct{ name, tex, want string }{
		{"a link", `\href{https://spy.com/?q=private}{a}`, `\texttt{(spy.com)}{a}`},
		{"a script", `\href{javascript:alert(1)}{a}`, `{}{a}`},
		{"a URL", `\url {//spy.com}`, `\texttt{(spy.com)}`},
		{"a link on a host for images", `\url{https://img.example.com}`, `\texttt{(img.example.com)}`},
		{"an image", `\includegraphics[alt=a cat]{https://spy.com/a}`, `\text{a cat}`},
		{"an image on a host for links", `\includegraphics{https://docs.example.com/a}`, `{}`},
		{"attributes", `\htmlData{a=b}{c}\htmlId{d}{e}\style{f}{g}`, `{}{c}{}{e}{}{g}`},
		{"a macro in a URL", `\href{https://docs.example.com\a}{b}`, `\texttt{(docs.example.com)}{b}`},
		{"a link in a macro", `\def\a{\href}\a{b}`, `\def\a{\texttt{href}}\a{b}`},
		{"a listed link after a macro", `\def\a{b}\href{#c}`, `\def\a{b}{}`},
		{"a macro that gives its argument another", `\def\a#1#2{#1{b}}`, `\texttt{def}\a#1#2{#1{b}}`},
		{"a macro that ends in its argument", `\newcommand{\a}[2]{#1}`, `\texttt{newcommand}{\a}[2]{#1}`},
		{"a macro of MathJax that does so", `\skew{;a:url(b)}\fcolorbox{c}{d}`, `\skew{;a:url(b)}\texttt{fcolorbox}{c}{d}`},
		{"a macro after a listed link", `\href{#c}{d}\gdef\a{b}`, `\href{#c}{d}\texttt{gdef}\a{b}`},
		{"a macro with a delimited argument", `\def\a#1.{#1href}`, `\texttt{def}\a#1.{#1href}`},
		{"another name", `\let\a\href{#b}`, `\texttt{let}\a\href{#b}`},
		{"a command that picks an argument", `\@firstoftwo\href{#a}{b}`, `\texttt{}@firstoftwo\href{#a}{b}`},
		{"an extension", `\require{html}`, `\texttt{require}{html}`},
		{"a token", `\mmlToken{mi}[href=a]{b}`, `\texttt{mmlToken}{mi}[href=a]{b}`},
		{"a style in a box", `\bbox[background:url(a)]{b}`, `\texttt{bbox}[background:url(a)]{b}`},
		{"a style in a font", `\unicode[a;b:url(c)]{65}`, `\texttt{unicode}[a;b:url(c)]{65}`},
		{"a style in a colour", `\fcolorbox{a;b:url(c)}{d}{e}`, `\texttt{fcolorbox}{a;b:url(c)}{d}{e}`},
		{"a plain box", `\bbox[yellow,5px]{b}`, `\bbox[yellow,5px]{b}`},
		{"a command that markdown would unescape", `\\href{a}`, `\\ href{a}`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			assert.Equal(t, []string{tt.want}, markedTeX(must.Get(markup.Render("$$"+tt.tex+"$$")).String()))
			assertFiltered(t, "```math\n"+tt.want+"\n```", "```math\n"+tt.tex+"\n```")
		})
	}
}

func TestTeXOutsideFormulasIsDisarmed(t *testing.T) {
	const disarmed = "\\\u2060href"
	for _, text := range []string{`$5 and \href{a}{b} $6`, `\\(\\href{a}{b}\\)`, `\begin{a}\href{a}{b}`, `&#36; \href{a}{b}`} {
		assert.Contains(t, must.Get(markup.Filter(text)).String(), disarmed)
		assert.Contains(t, must.Get(markup.Render(text)).String(), disarmed)
		assert.Contains(t, must.Get(markup.Sanitize(text)).String(), disarmed)
	}
	assert.Contains(t, must.Get(markup.Sanitize(`<code class="language-math">\href{a}{b}</code>`)).String(), disarmed)
}

// A client's formula can start in text and end in what the filter takes for code.
func TestFormulasCannotExposeCode(t *testing.T) {
	var filtered []string
	texts := []string{
		"$a `b$ <img src=//spy.com>`",
		"\\(a `b\\) ![a](//spy.com)`",
		"$a `b$ ` and `<img src=//spy.com>`",
		"$a `\\href{//spy.com}{b}` c$",
		"$$\n```\n$$\n<img src=//spy.com>\n```",
		"$$a\n\n```\n\\href{//spy.com}{b}\n```\n",
		"> $$\n```\n<img src=//spy.com>\n```",
		"\\[\n\n```\n\\]\n<img src=//spy.com>\n```",
		"![a $b](https://img.example.com/a) [c$ d](https://docs.example.com/a)",
	}
	for _, text := range texts {
		filtered = append(filtered, must.Get(markup.Filter(text)).String())
	}
	before := renderers.InNode(t, renderers.Maths, texts)
	for i, pages := range renderers.InNode(t, renderers.Maths, filtered) {
		harm := ""
		for client, page := range pages {
			assert.Empty(t, unlistedIn(client, page), "%s: %q", client, filtered[i])
			harm += unlisted(before[i][client])
		}
		assert.NotEmpty(t, harm, "unfiltered: %q", texts[i])
	}
}

func TestDisplayFormulasAreTidied(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"text after one", "$$a$$ b", "&#32; $$a$$ b"},
		{"delimiters that share their lines", "> $$a % b\n> c$$\n", "> $$a  c$$\n"},
		{"spaces after the delimiters", "$$ \na\n$$  \n", "$$\na\n$$\n"},
		{"a line that looks like a list item", "a\n$$\n- b\n$$", "a\n\n$$\n- b\n$$"},
		{"no closer", "$$\n\n`a`", "\\$\\$\n\n`a`"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { assertFiltered(t, tt.want, tt.text) })
	}
}

func TestChemistryGetsNoSpace(t *testing.T) {
	assertFiltered(t, `$\ce{[Cu(NH3)4]{}(OH)2}$`, `$\ce{[Cu(NH3)4](OH)2}$`)
}
