package sink_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
)

func TestRenderSendsThePagesOwnType(t *testing.T) {
	pages := sink.NewTemplate()
	for tmpl, want := range map[param.Template][2]string{
		param.MustTemplate("<p>{{.}}"):  {"text/html; charset=utf-8", "<p>&lt;html&gt;{{.X}}"},
		param.MustTextTemplate("{{.}}"): {"text/plain; charset=utf-8", "<html>{{.X}}"},
	} {
		w := httptest.NewRecorder()
		require.NoError(t, pages.Render(t.Context(), capability.New(pages.AllowRender(tmpl)), w, must.Get(tmpl.Bind("<html>{{.X}}"))))
		assert.Equal(t, want, [2]string{w.Header().Get("Content-Type"), w.Body.String()})
	}
}

type wrapped struct{ http.ResponseWriter }

func (w wrapped) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func TestStreamFlushesThroughMiddleware(t *testing.T) {
	pages, markup, w := sink.NewTemplate(), allowlist.MustMarkup(), httptest.NewRecorder()
	stream := must.Get(pages.Stream(t.Context(), capability.New(pages.AllowMarkup(markup)), wrapped{w}, markup))
	must.Get(io.WriteString(stream, "a b"))
	assert.True(t, w.Flushed)
}

func TestStreamStopsWithItsGrant(t *testing.T) {
	pages, markup, w := sink.NewTemplate(), allowlist.MustMarkup(), httptest.NewRecorder()
	grant := capability.New(pages.AllowMarkup(markup))
	stream := must.Get(pages.Stream(t.Context(), grant, w, markup))
	must.Get(io.WriteString(stream, "a ![b](//spy.com) c"))
	grant.Revoke()
	testenv.Refused(t, errOf(io.WriteString(stream, " d")), sinksafe.CodeRevoked)
	testenv.Refused(t, stream.Close(), sinksafe.CodeRevoked)
	assert.Equal(t, "a b ", w.Body.String())
	assert.Equal(t, "text/markdown; charset=utf-8", w.Header().Get("Content-Type"))
}
