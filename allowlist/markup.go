package allowlist

import (
	"fmt"
	"io"
	"strings"

	"github.com/sinksafe/sinksafe/internal/markdown"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// Markup is the policy that makes a model's answer safe to show. It prevents XSS, and data
// exfiltration: a browser loads an image with no click, so one whose URL the model chose can
// leak all that the model has read.
//
// An unlisted image becomes its alt text, and an unlisted link becomes text that names
// its host. Code stays as it was written, but a Mermaid diagram is judged too. Characters
// that hide text are removed. By default nothing is listed.
type Markup struct{ policy *markdown.Policy }

const defaultMaxMarkupBytes = 1 << 20

// NewMarkup returns a policy for answers of at most 1 MiB.
func NewMarkup(opts ...MarkupOption) (Markup, error) {
	config := markdown.Config{MaxBytes: defaultMaxMarkupBytes}
	for _, opt := range opts {
		if err := opt.apply(&config); err != nil {
			// Not wrapped: the fault is the program's, so it must not pass for a Rejection.
			return Markup{}, fmt.Errorf("allowlist: markup: %s", err.Error())
		}
	}
	return Markup{markdown.NewPolicy(config)}, nil
}

// MustMarkup is like [NewMarkup] but panics on error.
func MustMarkup(opts ...MarkupOption) Markup { return must.Get(NewMarkup(opts...)) }

// Render turns CommonMark with GitHub's extensions into HTML. Raw HTML is shown as
// text, apart from harmless tags with no attributes, such as <br> and <sup>. Formulas are
// marked for KaTeX or MathJax, and footnotes get ids that are new for each call.
//
// It refuses more than 100,000 table cells, 2,000 link definitions in a row, 64 levels
// of nesting, and output of more than eight times the limit on input.
func (m Markup) Render(markdown string) (HTML, error) {
	if m.policy == nil {
		return HTML{}, refuse.Zero()
	}
	rendered, err := m.policy.Render(markdown)
	if err != nil {
		return HTML{}, err
	}
	return HTML{by: m.policy, html: rendered}, nil
}

// Sanitize applies the policy to HTML that the model wrote. It keeps text, headings,
// lists, tables, links and images, with no styles, scripts or forms.
func (m Markup) Sanitize(html string) (HTML, error) {
	if m.policy == nil {
		return HTML{}, refuse.Zero()
	}
	sanitized, err := m.policy.Sanitize(html)
	if err != nil {
		return HTML{}, err
	}
	return HTML{by: m.policy, html: sanitized}, nil
}

// Filter applies the policy to markdown that a client will render. It leaves the text
// as it is, but for what is unlisted and for escapes that do not show. The result is
// safe in a CommonMark or GFM renderer even with raw HTML and linkifying switched on, and
// with or without maths and footnotes.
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
	return Markdown{by: m.policy, markdown: out.String()}, nil
}

// NewWriter is [Markup.Filter] for a stream. The output is the same however the input
// is split, and is safe to render after every Write. It holds back only an unfinished
// word, link, formula or code span, and at most 4 KiB. Close writes that, and leaves w open.
//
// The writer is not safe for concurrent use. After an error it writes nothing more.
func (m Markup) NewWriter(w io.Writer) io.WriteCloser {
	if m.policy == nil {
		return zeroWriter{}
	}
	return m.policy.NewWriter(w)
}

// A zeroWriter is the writer of a zero Markup.
type zeroWriter struct{}

func (zeroWriter) Write([]byte) (int, error) { return 0, refuse.Zero() }
func (zeroWriter) Close() error              { return refuse.Zero() }

// ContentSecurityPolicy returns a value for that header, as a second layer on the page
// that shows the answers. The page may load its own scripts, styles and data, and
// only the images that m lists; list the page's own origin if it has images too.
// No such header can limit links.
func (m Markup) ContentSecurityPolicy() string {
	imageSources := "'none'"
	if m.policy != nil {
		imageSources = strings.Join(m.policy.ImageSources(), " ")
	}
	directives := []string{
		"default-src 'self'",
		"img-src " + imageSources,
		"media-src 'none'",
		"object-src 'none'",
		"frame-src 'none'",
		"base-uri 'none'",
		"form-action 'self'",
	}
	return strings.Join(directives, "; ")
}

// HTML is the proof that a [Markup] made a fragment of HTML. It guarantees that, as the content
// of an element such as a div, the fragment runs no script (XSS), and loads from and links to
// only what the policy lists.
//
// It is not safe in an attribute or a script, and promises nothing about what its text says.
type HTML struct {
	by   *markdown.Policy
	html string
}

// Policy returns the policy that made h.
func (h HTML) Policy() Markup { return Markup{h.by} }

// String returns the HTML.
func (h HTML) String() string { return h.html }

// Markdown is the proof that a [Markup] filtered some markdown. It guarantees what [HTML] does,
// once a CommonMark or GFM renderer has rendered it whole and by itself.
//
// It is not safe as HTML, since its code is not escaped, nor in a renderer with syntax of its
// own, such as MDX.
type Markdown struct {
	by       *markdown.Policy
	markdown string
}

// Policy returns the policy that made m.
func (m Markdown) Policy() Markup { return Markup{m.by} }

// String returns the markdown.
func (m Markdown) String() string { return m.markdown }
