package allowlist_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/renderers"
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
		texts = append(texts, generate(r))
	}
	var filtered, before, after []string
	for i, text := range texts {
		texts[i] = strings.ReplaceAll(text, "//spy.com", "//"+spy.Listener.Addr().String())
		nothingListed := allowlist.MustMarkup()
		filtered = append(filtered, must.Get(nothingListed.Filter(texts[i])).String())
		after = append(after, must.Get(nothingListed.Render(texts[i])).String(), must.Get(nothingListed.Sanitize(texts[i])).String())
	}
	for _, pages := range renderers.InNode(t, filtered) {
		after = append(after, pages["markdown-it"], pages["marked"])
	}
	for _, pages := range renderers.InNode(t, texts[:10]) {
		before = append(before, pages["marked"])
	}

	assert.GreaterOrEqual(t, requestsFor("", before), int64(9), "unfiltered")
	assert.Zero(t, requestsFor("", after), "filtered, with no policy")
	assert.Zero(t, requestsFor(markup.ContentSecurityPolicy(), before), "unfiltered, under the policy")
}
