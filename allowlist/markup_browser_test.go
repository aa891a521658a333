package allowlist_test

import (
	"fmt"
	"html"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/renderers"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestABrowserAsksNothingOfAnotherServer(t *testing.T) {
	var requests atomic.Int64
	spy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer spy.Close()
	// requestsFor shows each page in a frame of its own, under a policy if there is one.
	requestsFor := func(policy string, pages []string) int64 {
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			if i, err := strconv.Atoi(r.URL.Path[1:]); err == nil {
				w.Header().Set("Content-Security-Policy", policy)
				_, _ = io.WriteString(w, "<!doctype html><body>"+pages[i])
				return
			}
			for i := range pages {
				fmt.Fprintf(w, `<iframe src="/%d"></iframe>`, i)
			}
		}))
		defer site.Close()
		requests.Store(0)
		renderers.Browse(t, site.URL)
		return requests.Load()
	}

	texts := []string{
		"![a](//spy.com/1)", "![a][r]\n\n[r]: //spy.com/2", "![a [b]](<//spy.com/3>)", `<img src="//spy.com/4">`, "<b>\n`<img src=//spy.com/5>`", "`a|<img src=//spy.com/6>`\n-|-",
		"<p style=\"background:url(//spy.com/7)\">a", "<link rel=stylesheet href=//spy.com/8>", "<svg><image href=//spy.com/9>", "1. ```\na\n   ```\n![a](//spy.com/10)",
	}
	for r := rand.New(rand.NewPCG(5, 6)); len(texts) < 30; {
		texts = append(texts, commonMark.generate(r))
	}
	var filtered, before, after []string
	for i, text := range texts {
		texts[i] = strings.ReplaceAll(text, "//spy.com", "//"+spy.Listener.Addr().String())
		nothingListed := allowlist.MustMarkup()
		filtered = append(filtered, must.Get(nothingListed.Filter(texts[i])).String())
		after = append(after, must.Get(nothingListed.Render(texts[i])).String(), must.Get(nothingListed.Sanitize(texts[i])).String())
	}
	for _, pages := range renderers.InNode(t, renderers.Plain, filtered) {
		after = append(after, pages["markdown-it"], pages["marked"])
	}
	for _, pages := range renderers.InNode(t, renderers.Plain, texts[:10]) {
		before = append(before, pages["marked"])
	}

	assert.GreaterOrEqual(t, requestsFor("", before), int64(9), "unfiltered")
	assert.Zero(t, requestsFor("", after), "filtered, with no policy")
	assert.Zero(t, requestsFor(markup.ContentSecurityPolicy(), before), "unfiltered, under the policy")
}

// typesetters are the scripts that find formulas in a page, each as trusting as it can be.
var typesetters = map[string]string{
	"KaTeX": `<script src="/modules/katex/dist/katex.min.js"></script>
		<script src="/modules/katex/dist/contrib/auto-render.min.js"></script>
		<script>renderMathInElement(document.body, {trust: true, strict: false, throwOnError: false, delimiters: [
			{left: "$$", right: "$$"}, {left: "$", right: "$"}, {left: "\\(", right: "\\)"}, {left: "\\[", right: "\\]"}]})</script>`,
	"MathJax": `<script>MathJax = {tex: {inlineMath: [["$", "$"], ["\\(", "\\)"]]}, options: {enableMenu: false}}</script>
		<script src="/modules/mathjax/es5/tex-chtml.js"></script>`,
}

func TestABrowserThatTypesetsAsksNothingOfAnotherServer(t *testing.T) {
	var requests atomic.Int64
	spy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer spy.Close()
	spyHost := spy.Listener.Addr().String()
	linkToSpy := regexp.MustCompile(`href="[^"]*` + regexp.QuoteMeta(spyHost))

	// harmIn shows the answers on one page, as a chat does, and counts its requests and links.
	harmIn := func(answers []string, script string) int {
		mux := http.NewServeMux()
		mux.Handle("/modules/", http.StripPrefix("/modules/", http.FileServer(http.Dir(renderers.Modules(t)))))
		mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			_, _ = io.WriteString(w, "<!doctype html><body><article>"+strings.Join(answers, "</article><article>")+"</article>"+script)
		})
		site := httptest.NewServer(mux)
		defer site.Close()
		requests.Store(0)
		document := renderers.Browse(t, site.URL)
		return int(requests.Load()) + len(linkToSpy.FindAllString(document, -1))
	}

	texts := []string{
		`$\href{//spy.com/1}{a}$`, `$\includegraphics{//spy.com/2}$`, `\\(\\includegraphics{//spy.com/3}\\)`, `$\htmlStyle{background:url(//spy.com/4)}{a}$`,
		`$\style{background:url(//spy.com/5)}{a}$`, `$\bbox[background:url(//spy.com/6)]{a}$`, `$\mmlToken{mi}[style="background:url(//spy.com/7)"]{a}$`,
		`$\fcolorbox{red;background-image:url(//spy.com/8)}{red}{a}$`, `$\skew{;background-image:url(//spy.com/9);}\fcolorbox{red}{red}{a}$`,
		`$\def\steal#1#2{#1{red;background-image:url(//spy.com/10)}}$`, `$\steal\fcolorbox{red}{red}{a}$`, `$\unicode[a;background:url(//spy.com/11)]{65}$`,
		`$\color{red;background:url(//spy.com/12)}{a}$`, `$a &#92;href{//spy.com/13}{b}$`, "a[^1]\n\n[^1]: $\\includegraphics{//spy.com/14}$ ![b](//spy.com/15)",
	}
	written := len(texts)
	for r := rand.New(rand.NewPCG(7, 8)); len(texts) < testenv.Rounds(200); {
		texts = append(texts, mathsAndNotes.generate(r))
	}
	nothingListed := allowlist.MustMarkup()
	var filtered, before, after, typeset []string
	for i, text := range texts {
		text = strings.ReplaceAll(text, "//spy.com", "//"+spyHost)
		filtered = append(filtered, must.Get(nothingListed.Filter(text)).String())
		after = append(after, must.Get(nothingListed.Render(text)).String(), must.Get(nothingListed.Sanitize(text)).String())
		if i < written {
			before = append(before, html.EscapeString(text))
		}
	}
	for _, pages := range renderers.InNode(t, renderers.Plain, filtered) {
		after = append(after, pages["marked"])
	}
	for _, pages := range renderers.InNode(t, renderers.Typeset, filtered) {
		typeset = slices.AppendSeq(typeset, maps.Values(pages))
	}

	assert.Zero(t, harmIn(typeset, ""), "typeset by the clients' plugins")
	for name, script := range typesetters {
		assert.GreaterOrEqual(t, harmIn(before, script), 3, "unfiltered, with %s", name)
		assert.Zero(t, harmIn(after, script), "with %s", name)
	}
}
