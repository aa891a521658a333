package sink

import (
	"context"
	"io"
	"net/http"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/param"
)

const (
	htmlType     = "text/html; charset=utf-8"
	markdownType = "text/markdown; charset=utf-8"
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
	c := call{core: t.core, grant: g, permit: t.AllowRender(page.Policy())}
	return do(ctx, c, func() error {
		if err := checkMarkups(g, page, t.AllowMarkup); err != nil {
			return err
		}
		return writeAs(w, page.ContentType(), page.String())
	})
}

// checkMarkups checks that g permits the policy of all the HTML and markdown in a page.
func checkMarkups(g capability.Grant, page param.Page, permitFor func(allowlist.Markup) capability.Permit) error {
	for _, markup := range page.Markups() {
		if err := g.Check(permitFor(markup)); err != nil {
			return err
		}
	}
	return nil
}

// WriteHTML writes a fragment of HTML to w.
func (t *Template) WriteHTML(ctx context.Context, g capability.Grant, w io.Writer, h allowlist.HTML) error {
	c := call{core: t.core, grant: g, permit: t.AllowMarkup(h.Policy()), subject: "html"}
	return do(ctx, c, func() error { return writeAs(w, htmlType, h.String()) })
}

// WriteMarkdown writes filtered markdown to w.
func (t *Template) WriteMarkdown(ctx context.Context, g capability.Grant, w io.Writer, m allowlist.Markdown) error {
	c := call{core: t.core, grant: g, permit: t.AllowMarkup(m.Policy()), subject: "markdown"}
	return do(ctx, c, func() error { return writeAs(w, markdownType, m.String()) })
}

// Stream returns a writer for a model's answer as it arrives, which passes it through
// m's filter to w; see [allowlist.Markup.NewWriter]. It flushes an HTTP response.
// Nothing more reaches w once the grant or ctx has ended. The timeout does not apply.
// The caller must Close the writer.
func (t *Template) Stream(ctx context.Context, g capability.Grant, w io.Writer, m allowlist.Markup) (io.WriteCloser, error) {
	c := call{core: t.core, grant: g, permit: t.AllowMarkup(m), subject: "stream"}
	return run(ctx, c, func() (io.WriteCloser, error) {
		setContentType(w, markdownType)
		return m.NewWriter(&streamWriter{ctx: ctx, call: c, dst: w}), nil
	})
}

// A streamWriter writes and flushes for as long as its call is admitted.
type streamWriter struct {
	ctx  context.Context
	call call
	dst  io.Writer
}

func (s *streamWriter) Write(p []byte) (int, error) {
	if err := s.call.admit(s.ctx); err != nil {
		s.call.report(s.ctx, err)
		return 0, err
	}
	defer flush(s.dst)
	return s.dst.Write(p)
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

func writeAs(w io.Writer, contentType, text string) error {
	setContentType(w, contentType)
	_, err := io.WriteString(w, text)
	return err
}

// setContentType gives an HTTP response that has no type this one, and forbids a browser to
// guess another.
func setContentType(w io.Writer, contentType string) {
	response, ok := w.(http.ResponseWriter)
	if !ok || response.Header().Get("Content-Type") != "" {
		return
	}
	response.Header().Set("Content-Type", contentType)
	response.Header().Set("X-Content-Type-Options", "nosniff")
}
