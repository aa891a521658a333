package allowlist

import (
	"fmt"
	"io"
	"strings"

	"github.com/sinksafe/sinksafe/internal/markdown"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// Markup is the policy that makes a model's answer safe to show. A browser loads
// an image with no click, so one whose URL the model chose can carry off all that the
// model has read.
//
// An unlisted image becomes its alt text, and an unlisted link becomes text that names
// its host. Code stays as it was written. Characters that hide text are removed. By
// default nothing is listed.
type Markup struct{ r *markupRules }

type markupRules struct {
	destinations
	policy markdown.Policy
	second markdown.SecondLayer
}

// NewMarkup returns a policy for answers of at most 1 MiB.
func NewMarkup(opts ...MarkupOption) (Markup, error) {
	r := &markupRules{policy: markdown.Policy{MaxBytes: 1 << 20}}
	for _, opt := range opts {
		if err := opt.apply(r); err != nil { // not wrapped: the fault is the program's, so it is no Rejection
			return Markup{}, fmt.Errorf("allowlist: markup: %s", err.Error())
		}
	}
	r.policy.Link, r.policy.Image, r.second = r.link, r.image, markdown.NewSecondLayer(r.mayAppear)
	return Markup{r}, nil
}

// MustMarkup is like [NewMarkup] but panics on error.
func MustMarkup(opts ...MarkupOption) Markup { return must.Get(NewMarkup(opts...)) }

// Render turns CommonMark with GitHub's extensions into HTML. Raw HTML is shown as
// text, apart from harmless tags with no attributes, such as <br> and <sup>.
//
// It refuses more than 100,000 table cells, 2,000 link definitions in a row, 64 levels
// of nesting, and output of more than eight times the limit on input.
func (m Markup) Render(markdown string) (HTML, error) {
	if m.r == nil {
		return HTML{}, refuse.Zero()
	}
	return m.r.html(m.r.policy.Render(markdown))
}

// Sanitize applies the policy to HTML that the model wrote. It keeps text, headings,
// lists, tables, links and images, with no styles, scripts or forms.
func (m Markup) Sanitize(html string) (HTML, error) {
	if m.r == nil {
		return HTML{}, refuse.Zero()
	}
	return m.r.html(m.r.policy.Sanitize(html))
}

func (r *markupRules) html(judged []byte, err error) (HTML, error) {
	if err != nil {
		return HTML{}, err
	}
	html, err := r.second.Apply(judged)
	if err != nil {
		return HTML{}, err
	}
	return HTML{r, html}, nil
}

// Filter applies the policy to markdown that a client will render. It leaves the text
// as it is, but for what is unlisted and for escapes that do not show. The result is
// safe in a CommonMark or GFM renderer even with raw HTML and linkifying switched on.
//
// Render the result as one whole document. Cutting its start off, or joining it to
// other markdown, can turn its code into text.
func (m Markup) Filter(markdown string) (Markdown, error) {
	var out strings.Builder
	w := m.NewWriter(&out)
	if _, err := io.WriteString(w, markdown); err != nil {
		return Markdown{}, err
	}
	if err := w.Close(); err != nil {
		return Markdown{}, err
	}
	return Markdown{m.r, out.String()}, nil
}

// NewWriter is [Markup.Filter] for a stream. The output is the same however the input
// is split, and is safe to render after every Write. It holds back only an unfinished
// word, link or code span, and at most 4 KiB. Close writes that, and leaves w open.
//
// The writer is not safe for concurrent use. After an error it writes nothing more.
func (m Markup) NewWriter(w io.Writer) io.WriteCloser {
	if m.r == nil {
		return zeroWriter{}
	}
	return markdown.NewWriter(w, &m.r.policy)
}

type zeroWriter struct{}

func (zeroWriter) Write([]byte) (int, error) { return 0, refuse.Zero() }
func (zeroWriter) Close() error              { return refuse.Zero() }

// HTML is the proof that a [Markup] made a fragment of HTML. It is safe as the content
// of an element such as a div, and not in an attribute or a script.
type HTML struct {
	by   *markupRules
	html string
}

// Policy returns the policy that made h.
func (h HTML) Policy() Markup { return Markup{h.by} }

// String returns the HTML.
func (h HTML) String() string { return h.html }

// Markdown is the proof that a [Markup] filtered some markdown. It is safe to render,
// and not safe as HTML: its code is not escaped.
type Markdown struct {
	by       *markupRules
	markdown string
}

// Policy returns the policy that made m.
func (m Markdown) Policy() Markup { return Markup{m.by} }

// String returns the markdown.
func (m Markdown) String() string { return m.markdown }
