package sink

import (
	"context"
	"io"
	"net/http"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/param"
)

// Template writes pages for people to see.
type Template struct{ core *core }

// NewTemplate returns a sink for pages.
func NewTemplate(opts ...Option) *Template { return &Template{newCore(opts)} }

// AllowRender permits Render on the pages of tmpl.
func (t *Template) AllowRender(tmpl param.Template) capability.Permit {
	return capability.NewPermit(t.core, "template.render", tmpl)
}

// Render writes the whole page to w in one Write. If w is an http.ResponseWriter
// with no Content-Type, it gets the page's, so that a browser does not take plain
// text for HTML.
func (t *Template) Render(ctx context.Context, g capability.Grant, w io.Writer, page param.Page) error {
	return do(ctx, call{t.core, g, t.AllowRender(page.Policy()), ""}, func() error {
		if rw, ok := w.(http.ResponseWriter); ok && rw.Header().Get("Content-Type") == "" {
			rw.Header().Set("Content-Type", page.ContentType())
			rw.Header().Set("X-Content-Type-Options", "nosniff")
		}
		_, err := io.WriteString(w, page.String())
		return err
	})
}
