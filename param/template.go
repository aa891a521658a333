package param

import (
	"embed"
	"errors"
	"fmt"
	html "html/template"
	"io"
	"reflect"
	"slices"
	text "text/template"
	"text/template/parse"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/pagehost"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxPageBytes = 8 << 20
	strictKeys   = "missingkey=error"
)

// A Template is the policy for one page or message whose source is fixed. The
// model supplies only data, which is never read as a template.
//
// In HTML, data is escaped for the place where it stands, and cannot choose the host
// of a URL. A whole URL, as in <img src="{{.}}">, must be an allowlist.URL. A string
// can be a path or a query, as in <img src="https://cdn.example/{{.}}">, but
// cannot climb with ".." out of the path that stands before it.
//
// An allowlist.HTML in the data is written as HTML where it is an element's content,
// as in <div>{{.Answer}}</div>. Printing it in any other place is refused.
type Template struct{ r *templateRules }

type templateRules struct {
	template interface {
		Execute(w io.Writer, data any) error
	}
	contentType string
	names       map[string]bool // of the fields and methods in the source
	literals    []string        // the quoted strings in the source
}

// NewTemplate returns the policy for an html/template source.
func NewTemplate(source constant) (Template, error) {
	return fromHTML(html.New("page").Parse(string(source)))
}

// NewTemplateFS returns the policy for embedded html/template files. The first
// file that the patterns match is the page, and the others are there for it to use.
func NewTemplateFS(files embed.FS, patterns ...constant) (Template, error) {
	return fromHTML(html.ParseFS(files, plainStrings(patterns)...))
}

// NewTextTemplate returns the policy for a text/template source. Nothing is
// escaped, so its pages must be shown as plain text and never parsed.
func NewTextTemplate(source constant) (Template, error) {
	return fromText(text.New("page").Parse(string(source)))
}

// NewTextTemplateFS is like [NewTemplateFS], for text/template files.
func NewTextTemplateFS(files embed.FS, patterns ...constant) (Template, error) {
	return fromText(text.ParseFS(files, plainStrings(patterns)...))
}

// MustTemplate is like [NewTemplate] but panics on error.
func MustTemplate(source constant) Template { return must.Get(NewTemplate(source)) }

// MustTemplateFS is like [NewTemplateFS] but panics on error.
func MustTemplateFS(files embed.FS, patterns ...constant) Template {
	return must.Get(NewTemplateFS(files, patterns...))
}

// MustTextTemplate is like [NewTextTemplate] but panics on error.
func MustTextTemplate(source constant) Template { return must.Get(NewTextTemplate(source)) }

// MustTextTemplateFS is like [NewTextTemplateFS] but panics on error.
func MustTextTemplateFS(files embed.FS, patterns ...constant) Template {
	return must.Get(NewTextTemplateFS(files, patterns...))
}

func plainStrings(constants []constant) (s []string) {
	for _, c := range constants {
		s = append(s, string(c))
	}
	return s
}

func fromHTML(source *html.Template, err error) (Template, error) {
	if err != nil {
		return Template{}, fmt.Errorf("param: %w", err)
	}
	t, err := escape(source)
	if err != nil {
		return Template{}, fmt.Errorf("param: %w", err)
	}
	r := &templateRules{template: t.Option(strictKeys), contentType: "text/html; charset=utf-8", names: map[string]bool{}}
	admitMarkup(t)
	for _, part := range t.Templates() {
		if part.Tree != nil {
			r.survey(part.Tree.Root)
			addSignals(part.Tree.Root, signalInHTML)
		}
	}
	return Template{r}, nil
}

func fromText(t *text.Template, err error) (Template, error) {
	if err != nil {
		return Template{}, fmt.Errorf("param: %w", err)
	}
	r := &templateRules{template: t.Option(strictKeys), contentType: "text/plain; charset=utf-8", names: map[string]bool{}}
	for _, part := range t.Templates() {
		r.survey(part.Root)
		addSignals(part.Root, func(*parse.ActionNode) signal { return contentFollows })
	}
	return Template{r}, nil
}

// Bind renders the whole page from plain data: bools, numbers, strings and times,
// in slices, maps and the exported fields of structs. Values print as they do in
// any Go template, but without the characters that hide text from its reader.
//
// It refuses functions, channels, the types by which html/template skips escaping,
// such as template.HTML, and a value with a method that the template names, other
// than String and those of package time. It also refuses data that lacks a key
// which the template uses, or that could choose a host or leaves its path. The limits
// are 64 levels, a million values, a million turns of loops and 8 MiB of output.
func (t Template) Bind(data any) (Page, error) {
	if t.r == nil {
		return Page{}, refuse.Zero()
	}
	check := dataCheck{names: t.r.names, plain: map[reflect.Type]bool{}, origins: map[string]bool{}}
	if err := check.value(reflect.ValueOf(data), 0); err != nil {
		return Page{}, err
	}
	var out pageBuffer
	err := t.r.template.Execute(&out, data)
	if r, ok := errors.AsType[*sinksafe.Rejection](err); ok {
		return Page{}, r
	} else if err != nil {
		r := refuse.New(sinksafe.CodeInvalidValue, "the data does not fit the template")
		r.Detail = refuse.Clip(err.Error(), 500)
		return Page{}, r
	}
	if err := t.r.checkURLs(&out, check.origins); err != nil {
		return Page{}, err
	}
	return Page{t.r, string(out.text), check.markups}, nil
}

func (r *templateRules) checkURLs(out *pageBuffer, origins map[string]bool) error {
	if len(out.dataInMarkup) == 0 {
		return nil
	}
	page := pagehost.Page{Text: out.text, Data: out.dataInMarkup, Literals: r.literals, Origins: origins}
	choice, place := page.Chosen()
	if choice == pagehost.Nothing {
		return nil
	}
	if choice == pagehost.Path {
		return refuse.New(sinksafe.CodeURLDenied, `a value leaves the path in %s; write it without ".."`, refuse.Clip(place, 100))
	}
	refusal := refuse.New(sinksafe.CodeURLDenied, "a value could choose the host in %s; it can be only a path or a query there", refuse.Clip(place, 100))
	refusal.Detail = "bind an allowlist.URL there, or write the origin and a slash in the template"
	return refusal
}

// A Page is the proof that a [Template] rendered some data.
type Page struct {
	by      *templateRules
	text    string
	markups []allowlist.Markup
}

// Policy returns the policy that made p.
func (p Page) Policy() Template { return Template{p.by} }

// Markups returns the policies of the HTML and Markdown in the page's data, which a
// sink wants to be granted too.
func (p Page) Markups() []allowlist.Markup { return slices.Clone(p.markups) }

// String returns the rendered page.
func (p Page) String() string { return p.text }

// ContentType returns the media type under which the page is safe to show.
func (p Page) ContentType() string {
	if p.by == nil {
		return ""
	}
	return p.by.contentType
}
