// Package templating is the engine of param.Template. It runs a Go template so that the data,
// which a model chose, stays data.
//
// Start at [Template.Render], which takes three steps:
//
//  1. data.go and types.go make sure that the template can reach nothing but plain data.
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
	"text/template/parse"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/pagehost"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// missingKeyIsError keeps a typo in a key from printing "<no value>".
const missingKeyIsError = "missingkey=error"

// A Template is ready to run. It is safe for concurrent use.
type Template struct {
	// Each guard in proofs.go costs as much as an escaper, and acts only on checked HTML. So only
	// data that holds some gets them. Without them, it would be escaped like any text.
	plain, guarded executor

	contentType string
	proofs      Proofs
	source      sourceFacts
	types       *typeChecker
}

type executor interface {
	Execute(w io.Writer, data any) error
}

// NewHTML prepares a parsed html/template, which the caller must not use again.
func NewHTML(parsed *htmltemplate.Template, proofs Proofs) (*Template, error) {
	plain, err := escape(parsed)
	if err != nil {
		return nil, err
	}
	guarded, err := escape(parsed)
	if err != nil {
		return nil, err
	}
	plain.Option(missingKeyIsError)
	guarded.Option(missingKeyIsError)
	guarded.Funcs(proofs.guardFuncs())

	t := &Template{plain: plain, guarded: guarded, contentType: "text/html; charset=utf-8", proofs: proofs}
	for _, root := range rootsOf(plain) {
		t.source.add(root)
		addSignals(root, signalInHTML)
	}
	for _, root := range rootsOf(guarded) {
		addGuards(root)
		addSignals(root, signalInHTML)
	}
	t.types = &typeChecker{names: t.source.names, proofs: proofs}
	return t, nil
}

func rootsOf(t *htmltemplate.Template) []parse.Node {
	var roots []parse.Node
	for _, part := range t.Templates() {
		if part.Tree != nil {
			roots = append(roots, part.Tree.Root)
		}
	}
	return roots
}

// NewText prepares a parsed text/template, which the caller must not use again.
func NewText(parsed *texttemplate.Template, proofs Proofs) *Template {
	parsed.Option(missingKeyIsError)
	t := &Template{plain: parsed, guarded: parsed, contentType: "text/plain; charset=utf-8", proofs: proofs}
	for _, part := range parsed.Templates() {
		t.source.add(part.Root)
		addSignals(part.Root, signalInText)
	}
	t.types = &typeChecker{names: t.source.names, proofs: proofs}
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
	found, err := checkData(data, t.types)
	if err != nil {
		return Page{}, err
	}
	template := t.plain
	if found.hasHTML {
		template = t.guarded
	}

	out := pageBuffers.Get().(*pageBuffer)
	defer pageBuffers.Put(out)
	out.reset()
	if err := template.Execute(out, data); err != nil {
		return Page{}, executionRefusal(err)
	}
	if err := t.checkURLs(out, found.proofs); err != nil {
		return Page{}, err
	}
	return Page{Text: string(out.text), Proofs: found.proofs}, nil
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
