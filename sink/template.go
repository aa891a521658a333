package sink

import (
	"cmp"
	"context"
	"io"
	"net/http"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/param"
)

// Template writes pages and answers for people to see.
//
// Given an http.ResponseWriter with no Content-Type, its methods set the right one, so
// that a browser does not take text for HTML.
type Template struct{ core *core }

// NewTemplate returns a sink for pages and answers.
func NewTemplate(opts ...Option) *Template { return &Template{newCore(opts)} }

// AllowRender permits Render on the pages of tmpl.
func (t *Template) AllowRender(tmpl param.Template) capability.Permit {
	return capability.NewPermit(t.core, "template.render", tmpl)
}

// AllowMarkup permits WriteHTML, WriteMarkdown and Stream with m, and lets what m
// made be part of a page.
func (t *Template) AllowMarkup(m allowlist.Markup) capability.Permit {
	return capability.NewPermit(t.core, "template.markup", m)
}

// Render writes the whole page to w in one Write.
func (t *Template) Render(ctx context.Context, g capability.Grant, w io.Writer, page param.Page) error {
	return do(ctx, call{t.core, g, t.AllowRender(page.Policy()), ""}, func() error {
		if err := checkMarkups(g, page, t.AllowMarkup); err != nil {
			return err
		}
		return write(w, page.ContentType(), page.String())
	})
}

func checkMarkups(g capability.Grant, page param.Page, permit func(allowlist.Markup) capability.Permit) (err error) {
	for _, m := range page.Markups() {
		err = cmp.Or(err, g.Check(permit(m)))
	}
	return err
}

const markdownType = "text/markdown; charset=utf-8"

// WriteHTML writes a fragment of HTML to w.
func (t *Template) WriteHTML(ctx context.Context, g capability.Grant, w io.Writer, h allowlist.HTML) error {
	return do(ctx, call{t.core, g, t.AllowMarkup(h.Policy()), "html"}, func() error { return write(w, "text/html; charset=utf-8", h.String()) })
}

// WriteMarkdown writes filtered markdown to w.
func (t *Template) WriteMarkdown(ctx context.Context, g capability.Grant, w io.Writer, m allowlist.Markdown) error {
	return do(ctx, call{t.core, g, t.AllowMarkup(m.Policy()), "markdown"}, func() error { return write(w, markdownType, m.String()) })
}

// Stream returns a writer for a model's answer as it arrives, which passes it through
// m's filter to w; see [allowlist.Markup.NewWriter]. It flushes an HTTP response.
// Nothing more reaches w once the grant or ctx has ended. The timeout does not apply.
// The caller must Close the writer.
func (t *Template) Stream(ctx context.Context, g capability.Grant, w io.Writer, m allowlist.Markup) (io.WriteCloser, error) {
	c := call{t.core, g, t.AllowMarkup(m), "stream"}
	return run(ctx, c, func() (io.WriteCloser, error) {
		setType(w, markdownType)
		return m.NewWriter(writerFunc(func(p []byte) (int, error) {
			if err := c.admit(ctx); err != nil {
				c.report(ctx, err)
				return 0, err
			}
			defer flush(w)
			return w.Write(p)
		})), nil
	})
}

// flush also reaches a ResponseWriter that middleware has wrapped.
func flush(w io.Writer) {
	switch w := w.(type) {
	case http.ResponseWriter:
		_ = http.NewResponseController(w).Flush() // a broken connection fails the next write too
	case http.Flusher:
		w.Flush()
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func write(w io.Writer, contentType, text string) error {
	setType(w, contentType)
	_, err := io.WriteString(w, text)
	return err
}

func setType(w io.Writer, contentType string) {
	if rw, ok := w.(http.ResponseWriter); ok && rw.Header().Get("Content-Type") == "" {
		rw.Header().Set("Content-Type", contentType)
		rw.Header().Set("X-Content-Type-Options", "nosniff")
	}
}
