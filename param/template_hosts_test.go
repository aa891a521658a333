package param

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/renderers"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// urlPlaces are the sources in which the data is a whole URL.
var urlPlaces = map[string]constant{
	"src":                   `<img src="{{.}}">`,
	"src without quotes":    `<IMG SRC={{.}}>`,
	"src after a space":     `<img src=' {{.}}'>`,
	"href":                  `<a href="{{.}}">a</a>`,
	"stylesheet":            `<link rel="stylesheet" href="{{.}}">`,
	"base":                  `<base href="{{.}}"><img src="a.png">`,
	"srcset":                `<img srcset="{{.}} 1x">`,
	"srcset's second":       `<img srcset="/a.png 9x,{{.}} 1x">`,
	"imagesrcset":           `<link rel="preload" as="image" imagesrcset="{{.}}">`,
	"action":                `<form action="{{.}}"></form>`,
	"formaction":            `<button formaction="{{.}}"></button>`,
	"poster":                `<video poster="{{.}}"></video>`,
	"background":            `<table background="{{.}}"><tr><td>a</table>`,
	"object":                `<object data="{{.}}"></object>`,
	"frame":                 `<iframe src="{{.}}"></iframe>`,
	"script":                `<script src="{{.}}"></script>`,
	"ping":                  `<a href="/" ping="/log {{.}}">a</a>`,
	"ping through html":     `<a href="/" ping="{{. | html}}">a</a>`,
	"refresh":               `<meta http-equiv="refresh" content="0; url={{.}}">`,
	"refresh without url=":  `<meta content="0;{{.}}" http-equiv=Refresh>`,
	"preview image":         `<meta property="og:image" content="{{.}}">`,
	"lazy image":            `<img data-src="{{.}}">`,
	"htmx":                  `<p hx-get="{{.}}"></p>`,
	"noscript":              `<noscript><img src="{{.}}"></noscript>`,
	"SVG image":             `<svg><image xlink:href="{{.}}"/></svg>`,
	"SVG paint":             `<svg><rect mask="url({{.}})"/></svg>`,
	"SVG animation":         `<svg><image><set attributeName="href" to="{{.}}"/></image></svg>`,
	"style attribute":       `<p style="background: url({{.}})">a</p>`,
	"style element":         `<style>/* it's */ html { background: URL( "{{.}}" ) }</style>`,
	"import":                `<style>@import '{{.}}';</style>`,
	"image-set":             `<style>html { background: image-set("{{.}}" 1x) }</style>`,
	"sub-template":          `{{define "u"}}{{.}}{{end}}<img src="{{template "u" .}}">`,
	"nested sub-templates":  `{{define "v"}}{{.}}{{end}}{{define "u"}}{{template "v" .}}{{end}}{{template "u" .}}<img src="{{template "u" .}}">`,
	"variable":              `{{$u := "/a.png"}}{{$u = .}}<img src="{{$u}}">`,
	"printf":                `<img src="{{printf "%s" .}}">`,
	"branch":                `<img src="{{if not .}}https://a.example/{{else}}{{.}}{{end}}">`,
	"default":               `<img src="{{or . "https://a.example/a.png"}}">`,
	"after an empty action": `<img src="{{""}}{{.}}">`,
}

func TestOnlyAProofIsAWholeURL(t *testing.T) {
	const address = "https://docs.example.com/a.png"
	proof := must.Get(allowlist.MustHosts("https://docs.example.com").Check(address))
	for name, source := range urlPlaces {
		t.Run(name, func(t *testing.T) {
			tmpl := MustTemplate(source)
			for _, text := range []any{address, "//spy.example/a.png", new("https://spy.example")} {
				_, err := tmpl.Bind(text)
				testenv.Refused(t, err, sinksafe.CodeURLDenied, text)
			}
			page, err := tmpl.Bind(proof)
			require.NoError(t, err)
			assert.Contains(t, page.String(), "docs.example.com")
		})
	}
}

func TestAStringCannotChooseAHost(t *testing.T) {
	for _, c := range []struct {
		name             string
		source           constant
		refused, allowed any
	}{
		{"the start of a URL", `<img src="{{.}}">`, "a.png", ""},
		{"the host", `<img src="https://{{.}}/a.png">`, "spy.example", nil},
		{"the host as a number", `<img src="http://{{.}}/">`, 134744072, nil},
		{"a subdomain", `<img src="https://{{.}}.a.example/">`, "secret", nil},
		{"the port", `<img src="https://a.example:{{.}}/">`, 8443, nil},
		{"the host's end", `<img src="https://a.example{{.}}">`, ".spy.example/", "/a.png"},
		{"a user name", `<img src="https://a.example{{.}}">`, "@spy.example/", "?q=1"},
		{"no scheme", `<img src="//{{.}}">`, "spy.example", nil},
		{"no slashes", `<img src="http:{{.}}">`, "spy.example", nil},
		{"further slashes", `<img src="https:///{{.}}">`, "spy.example", nil},
		{"a second slash", `<img src="/{{.}}">`, "/spy.example", "a/b.png"},
		{"an empty segment", `<img src="/{{index . 0}}/{{index . 1}}">`, []string{"", "spy.example"}, []string{"a", "b"}},
		{"a backslash", `<a ping="/{{.}}">`, `\spy.example`, "log"},
		{"a tab", `<a ping="/log" href="/"><meta http-equiv="refresh" content="0;/{{.}}">`, "\t/spy.example", "next"},
		{"the scheme's end", `<img src="http{{.}}">`, "s://spy.example", ".png"},
		{"an entity's end", `<img src="/&{{.}}">`, "sol;spy.example", nil},
		{"a further candidate", `<img srcset="https://a.example/{{.}} 2x">`, "a.png 1x, https://spy.example/", "w_9,h_9/a.png"},
		{"a comma in a host", `<img srcset="/a 2x,https://a.example{{.}}">`, ",@spy.example/", "/a.png"},
		{"a further ping", `<a ping="https://a.example/{{.}}">`, "a //spy.example", "a"},
		{"a refresh's delay", `<meta http-equiv="refresh" content="{{.}}">`, "0;url=https://spy.example", 5},
		{"a slash in CSS", `<p style="background: url('/{{.}}')">`, "/spy.example", "a.png"},
		{"a slash in a CSS string", `<style>@import "/{{.}}";</style>`, "/spy.example", "a.css"},
		{"an entity in SVG's CSS", `<svg><style>a { fill: url(/{{.}}) }</style></svg>`, "&sol;spy.example", "a.svg"},
		{"a colour", `<svg><rect fill="{{.}}"/></svg>`, "url(//spy.example/a#b)", "rgb(1, 2, 3)"},
		{"an escaped url()", `<svg><rect fill="{{.}}"/></svg>`, `\75rl(//spy.example/a#b)`, "#fff"},
		{"a document", `<iframe srcdoc="{{.}}"></iframe>`, "<img src=//spy.example>", nil},
		{"a document as data", `<iframe src="data:text/html,{{.}}"></iframe>`, "<img src=//spy.example>", nil},
		{"a media type", `<iframe src="data:{{.}}"></iframe>`, "text/html,a", nil},
		{"a script's URL", `<a href="javascript://a/{{.}}">`, "\nopen('//spy.example')", nil},
		{"an attribute's name", `<a {{index . 0}}="{{index . 1}}">`, []string{"ping", "//spy.example"}, []string{"title", "//spy.example"}},
		{"an element's name", `<s{{.}}>a`, "cript", "pan"},
		{"printf's host", `<img src="{{printf "https://%s/a.png" .}}">`, "spy.example", nil},
		{"printf's end of a host", `<img src="{{printf "https://a.example%s" .}}">`, ".spy.example", "/a.png"},
		{"printf's path", `<img src="{{printf "/%s" .}}">`, "/spy.example", "a.png"},
		{"a variable's end", `{{$site := "https://a.example"}}<img src="{{$site}}{{.}}">`, ".spy.example", "/a.png"},
		{"a loop", `<img src="{{range .}}/{{.}}{{end}}">`, []string{"", "spy.example"}, []string{"a", "b"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			tmpl := MustTemplate(c.source)
			_, err := tmpl.Bind(c.refused)
			assert.NotContains(t, testenv.Refused(t, err, sinksafe.CodeURLDenied).Error(), "spy")
			if c.allowed != nil {
				_, err = tmpl.Bind(c.allowed)
				assert.NoError(t, err)
			}
		})
	}
}

// safePlaces are the sources in which no string can choose a host.
var safePlaces = map[string]constant{
	"path":                 `<img src="https://a.example/{{.}}">`,
	"query":                `<a href="https://a.example?q={{.}}&amp;r={{.}}&s={{.}}">a</a>`,
	"relative path":        `<img src="/images/{{.}}"><img src="images/{{.}}"><img src="./{{.}}">`,
	"relative query":       `<a href="?q={{.}}">a</a><a href="#{{.}}">b</a>`,
	"no scheme":            `<img src="//a.example/{{.}}">`,
	"printf":               `<img src="{{printf "https://a.example/%s" .}}"><img src="{{print "/a/" .}}">`,
	"variable":             `{{$site := "https://a.example"}}<img src="{{$site}}/{{.}}">`,
	"sub-template":         `{{define "site"}}https://a.example/{{end}}<img src="{{template "site"}}{{.}}">`,
	"branch":               `<img src="{{if .}}https://a.example/{{else}}https://b.example/{{end}}{{.}}">`,
	"CSS":                  `<p style="color: {{.}}; background: url(https://a.example/{{.}})">a</p>`,
	"refresh":              `<meta http-equiv="refresh" content="900; url=https://a.example/{{.}}">`,
	"no host":              `<a href="mailto:{{.}}">a</a><a href="tel:{{.}}">b</a><img src="cid:{{.}}"><img src="data:image/png;base64,{{.}}">`,
	"text":                 `<title>{{.}}</title><p title="{{.}}" data-security="{{.}}">{{.}}<input value="{{.}}"><textarea>{{.}}</textarea>`,
	"description":          `<meta name="description" content="{{.}}">`,
	"beside a fixed image": `<img src="https://a.example/a.png" alt="{{.}}">`,
	"script's data":        `<script>var a = {{.}}</script>`,
}

// hostileStrings try to lead to the host.
func hostileStrings(host string) []string {
	var texts []string
	for _, start := range []string{"http://", "//", "/", `\\`, `/\`, "@", ".", "\t//", "../..//", `"><img src=//`, ") url(//", "\xff\xfe//", ",//", "&sol;&sol;"} {
		texts = append(texts, start+host+"/a")
	}
	return texts
}

func TestAnyStringPassesWhereTheHostIsFixed(t *testing.T) {
	for name, source := range safePlaces {
		t.Run(name, func(t *testing.T) {
			tmpl := MustTemplate(source)
			for _, text := range append(hostileStrings("spy.example"), "", "茶 & cake") {
				if strings.HasPrefix(text, "../") { // it could leave the path
					continue
				}
				_, err := tmpl.Bind(text)
				assert.NoError(t, err, text)
			}
		})
	}
}

func TestAProofVouchesOnlyForItsOwnOrigin(t *testing.T) {
	proof := must.Get(allowlist.MustHosts("https://a.example").Check("https://a.example"))
	tmpl := MustTemplate(`<a href="{{.Site.String}}{{.Path}}"><img src="{{or .Image .Site}}"></a>`)
	page, err := tmpl.Bind(map[string]any{"Site": &proof, "Path": "@spy.example", "Image": ""})
	require.NoError(t, err)
	assert.Equal(t, `<a href="https://a.example/@spy.example"><img src="https://a.example/"></a>`, page.String())

	_, err = tmpl.Bind(map[string]any{"Site": proof, "Path": "", "Image": "https://a.example.spy.example/"})
	testenv.Refused(t, err, sinksafe.CodeURLDenied)
}

func TestASubTemplateInAnAttributeHasTheSameLimits(t *testing.T) {
	_, err := MustTemplate(`{{define "d"}}{{range .}}{{end}}{{end}}<p title="{{template "d" .}}">`).Bind(2_000_000)
	testenv.Refused(t, err, sinksafe.CodeTooLarge)
}

func TestAStringHidesNoText(t *testing.T) {
	const ordinary = "می\u200cخواهم 👩\u200d💻 ❤\ufe0f 🏴\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F a\r\nb \u202aAnn\u202c"
	for _, tmpl := range []Template{MustTemplate("\u2067{{.}}\u2069"), MustTextTemplate("\u2067{{.}}\u2069")} {
		for _, hiding := range []string{"a\U000E0068\U000E0069b", "a\u202eb"} {
			assert.Equal(t, "\u2067ab\u2069", must.Get(tmpl.Bind(hiding)).String())
		}
		assert.Equal(t, "\u2067"+ordinary+"\u2069", must.Get(tmpl.Bind(ordinary)).String())
	}
}

// Chromium loads every page that Bind gives, and a server of the test's own plays the spy.
func TestABrowserLoadsNothingFromAChosenHost(t *testing.T) {
	var mu sync.Mutex
	var requested []string
	spy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		requested = append(requested, r.URL.Path)
	}))
	defer spy.Close()

	var pages []string
	for _, places := range []map[string]constant{urlPlaces, safePlaces} {
		for _, source := range places {
			var all strings.Builder
			for _, text := range hostileStrings(spy.Listener.Addr().String()) {
				page, _ := MustTemplate(source).Bind(text)
				all.WriteString(page.String())
			}
			pages = append(pages, all.String())
		}
	}
	control := must.Get(allowlist.MustHosts(spy.URL).Check(spy.URL + "/control"))
	pages = append(pages, must.Get(MustTemplate(urlPlaces["src"]).Bind(control)).String())

	site := http.NewServeMux()
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		for i := range pages {
			fmt.Fprintf(w, `<iframe src="/page/%d"></iframe>`, i)
		}
	})
	for i, page := range pages {
		site.HandleFunc(fmt.Sprint("/page/", i), func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "<!doctype html>", page)
		})
	}
	server := httptest.NewServer(site)
	defer server.Close()

	renderers.Browse(t, server.URL)
	mu.Lock()
	defer mu.Unlock()
	assert.Equal(t, []string{"/control"}, requested)
}

func TestCorpusOfAnswersIsPrintedAsItIs(t *testing.T) {
	type record struct{ Markdown string }
	plain, page := MustTextTemplate("{{.}}"), MustTemplate(`<a title="{{.}}" href="https://a.example/{{.}}">{{.}}</a>`)
	for _, name := range []string{"markdown/llm_answers.jsonl", "markdown/llm_reports.jsonl"} {
		for _, r := range testenv.Corpus[record](t, name) {
			assert.Equal(t, r.Markdown, must.Get(plain.Bind(r.Markdown)).String())
			_, err := page.Bind(r.Markdown)
			assert.NoError(t, err)
		}
	}
}
