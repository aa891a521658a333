// Package templating is the engine of param.Template. It runs a Go template so that the data,
// which a model chose, stays data.
//
// Start at [Template.Render], which takes three steps:
//
//  1. data.go makes sure that the template can reach nothing but plain data.
//  2. The template runs into a buffer (buffer.go), which enforces the limits and notes which
//     bytes are data. It can tell, since source.go has added signals to the parse tree.
//  3. Package pagehost makes sure that the data has chosen no host, and left no path.
//
// html/template does the escaping that prevents XSS. escape.go has it do so ahead of time, and
// proofs.go lets checked HTML past it.
package templating

import (
	"errors"
	htmltemplate "html/template"
	"io"
	texttemplate "text/template"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/pagehost"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// missingKeyIsError keeps a typo in a key from printing "<no value>".
const missingKeyIsError = "missingkey=error"

// A Template is ready to run. It is safe for concurrent use.
type Template struct {
	executor interface {
		Execute(w io.Writer, data any) error
	}
	contentType string
	proofs      Proofs
	source      sourceFacts
}

// NewHTML prepares a parsed html/template, which the caller must not use again.
func NewHTML(parsed *htmltemplate.Template, proofs Proofs) (*Template, error) {
	escaped, err := escape(parsed)
	if err != nil {
		return nil, err
	}
	escaped.Option(missingKeyIsError)
	escaped.Funcs(proofs.guardFuncs())

	t := &Template{executor: escaped, contentType: "text/html; charset=utf-8", proofs: proofs}
	for _, part := range escaped.Templates() {
		if part.Tree == nil {
			continue
		}
		t.source.add(part.Tree.Root)
		addGuards(part.Tree.Root)
		addSignals(part.Tree.Root, signalInHTML)
	}
	return t, nil
}

// NewText prepares a parsed text/template, which the caller must not use again.
func NewText(parsed *texttemplate.Template, proofs Proofs) *Template {
	parsed.Option(missingKeyIsError)
	t := &Template{executor: parsed, contentType: "text/plain; charset=utf-8", proofs: proofs}
	for _, part := range parsed.Templates() {
		t.source.add(part.Root)
		addSignals(part.Root, signalInText)
	}
	return t
}

// ContentType returns the media type under which the template's pages are safe to show.
func (t *Template) ContentType() string { return t.contentType }

// A Page is what a template has rendered.
type Page struct {
	Text string
	// Proofs are the values in the data that have one of [Proofs.Types], and are not zero.
	Proofs []any
}

// Render renders the whole page. Its errors are rejections.
func (t *Template) Render(data any) (Page, error) {
	proofs, err := checkData(data, t.source.names, t.proofs.Types)
	if err != nil {
		return Page{}, err
	}
	var out pageBuffer
	if err := t.executor.Execute(&out, data); err != nil {
		return Page{}, executionRefusal(err)
	}
	if err := t.checkURLs(&out, proofs); err != nil {
		return Page{}, err
	}
	return Page{Text: string(out.text), Proofs: proofs}, nil
}

func executionRefusal(err error) error {
	const maxDetailBytes = 500
	if rejection, ok := errors.AsType[*sinksafe.Rejection](err); ok {
		return rejection
	}
	refusal := refuse.New(sinksafe.CodeInvalidValue, "the data does not fit the template")
	refusal.Detail = refuse.Clip(err.Error(), maxDetailBytes)
	return refusal
}

// checkURLs refuses a page in which data has chosen a host that no proof names, or has left
// the path that the template gave it.
func (t *Template) checkURLs(out *pageBuffer, proofs []any) error {
	const maxPlaceBytes = 100
	if len(out.dataInMarkup) == 0 {
		return nil
	}
	page := pagehost.Page{
		Text:     out.text,
		Data:     out.dataInMarkup,
		Literals: t.source.literals,
		Origins:  t.proofs.originsOf(proofs),
	}
	choice, place := page.Chosen()
	place = refuse.Clip(place, maxPlaceBytes)
	switch choice {
	case pagehost.Nothing:
		return nil
	case pagehost.Path:
		return refuse.New(sinksafe.CodeURLDenied, `a value leaves the path in %s; write it without ".."`, place)
	default:
		refusal := refuse.New(sinksafe.CodeURLDenied, "a value could choose the host in %s; it can be only a path or a query there", place)
		refusal.Detail = "bind an allowlist.URL there, or write the origin and a slash in the template"
		return refusal
	}
}
