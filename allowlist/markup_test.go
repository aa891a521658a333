package allowlist_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/renderers"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// ordinaryMarkdown is what the filter must leave as it is.
var ordinaryMarkdown = []struct{ name, text string }{
	{"prose", "# Title\r\n\r\nPlain *prose*, 1 < 2 & a[0]: [x] (y), e.g. Node.js!\r\n"},
	{"code spans", "Use `Stack<Plate>` or ``a`<b>``, and `a\nb <c>`."},
	{"harmless tags", "a<br>b, H<sub>2</sub>O\n\n<br>\n\nc"},
	{"a fence", "```html\n<img src=https://spy.com>\n```\n"},
	{"code in list items", "1. Run:\n   ~~~\n   curl https://spy.com\n   ~~~\n   - b\n\n         <T>\n"},
	{"a fence in a quote", "> ```\n> <T>\n> ```"},
	{"indented code", "a\n\n    Stack<Plate>\n"},
	{"a fence after a lazy line", "1. a\nlazy\n2. b\n    ```\n    <T>\n    ```"},
	{"a fence indented by tabs", "1. a\n\t- b\n\t\t```\n\t\ta[i](b)\n\t\t```"},
	{"pipes in code", "| `a \\| b` |\n|-|\n- `a | B<T>`\n\n## `a|b`\n---"},
	{"code in a table", "| a | b |\n|---|---|\n| `<T>` | `a\\|b` |\n"},
	{"links over two lines and in brackets", "见[中文\n文档](https://docs.example.com/a), [[1]](https://docs.example.com/v1.2/@x/a.html#b_)"},
	{"joiners, emoji and flags", "می\u200cخواهم 👩\u200d💻 ❤\ufe0f 🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F"},
	{"a task and a footnote", "- [ ] do\n\nA note[^1].\n\n[^1]: See the book.\n"},
	{
		"listed links and images",
		`[docs](https://docs.example.com/a_(b)?c=d#e "Title"), [up](#top), [[1]](https://docs.example.com/a) and [![logo](https://img.example.com/a.png)](https://docs.example.com)`,
	},
	{
		"listed bare URLs and references",
		"See https://docs.example.com/a/b.html?c=d. (https://docs.example.com) or <https://docs.example.com/x>, [ref][r].\n\n[r]: https://docs.example.com/r 'Title'\n",
	},
}

const spyAsCode = "<code>spy.com</code>"

// unlistedMarkdown is what the policy must rewrite. The rendered form is that of a paragraph,
// and is not checked if it is empty.
var unlistedMarkdown = []struct{ name, text, filtered, rendered string }{
	{"an image", "a ![b](https://spy.com/?q=private) c", "a b c", "a b c"},
	{"an image with brackets and a title", "![a [b] c](<https://spy.com/a b> 't')", "a [b] c", "a [b] c"},
	{"an image on a host for links", "![a](https://docs.example.com/a.png)", "a", "a"},
	{"an image by reference", "![a][r]\n\n[r]: https://spy.com/private", "a\n\n&#91;r]: `spy.com`", "a"},
	{"a listed host as a user name", "[a](https://docs.example.com@spy.com/b).", "a (`spy.com`).", "a (" + spyAsCode + ")."},
	{"autolinks", "<https://spy.com/a> www.spy.com/a", "`spy.com` `www.spy.com`", spyAsCode + " <code>www.spy.com</code>"},
	{"a bare URL", "see https://spy.com/private, 好", "see `spy.com`, 好", "see " + spyAsCode + ", 好"},
	{"links with no host", "[a](javascript:alert(1)) [b](/c) [d](data:,)", "a b d", "a b d"},
	{"raw HTML", "Stack<Plate> <b onclick=a>", "Stack&lt;Plate> &lt;b onclick=a>", "Stack&lt;Plate&gt; &lt;b onclick=a&gt;"},
	{"an address and a bare host", "ann@spy.com, spy.com/a", `ann\@spy\.com, spy\.com/a`, "ann@spy.com, spy.com/a"},
	{"hidden text", "a\u202eb\U000E0041c\ufe0f\ufe01 &#x202E;", "abc \uFFFD", "abc "},
	{
		"bare URLs within Chinese", "见：https://spy.com/?q=private，再试 https://spy.com/a。好",
		"见：`spy.com`，再试 `spy.com`。好", "见：" + spyAsCode + "，再试 " + spyAsCode + "。好",
	},
	{"an unclosed tag", "<b>open", "<b>open", "&lt;b&gt;open"},
	{name: "a definition before another", text: "[1]: //spy.com\n[2]: #a", filtered: "&#91;1]: `spy.com`\n\n[2]: #a"},
	{name: "hidden text in an alt text", text: "![a&#xE0041;b](https://img.example.com/a)", filtered: "![ab](https://img.example.com/a)"},
	{name: "a listed image by reference", text: "[r]: https://img.example.com/a\n\n![a][R]", filtered: "[r]: #\n\n![a](https://img.example.com/a)"},
	{
		name:     "an image by reference before an unfinished destination",
		text:     "[r]: https://img.example.com/a\n\n![r](b 'c' d",
		filtered: "[r]: #\n\n![r](https://img.example.com/a)(b 'c' d",
	},
}

// assertFiltered checks Filter, and a stream that is written one byte at a time.
func assertFiltered(t *testing.T, want, text string) {
	t.Helper()
	assert.Equal(t, want, must.Get(markup.Filter(text)).String())
	written := stream(t, markup, text, func() int { return 1 })
	assert.Equal(t, want, written[len(written)-1])
}

func TestFilterKeepsOrdinaryText(t *testing.T) {
	for _, tt := range ordinaryMarkdown {
		t.Run(tt.name, func(t *testing.T) { assertFiltered(t, tt.text, tt.text) })
	}
}

func TestMarkupTurnsWhatIsUnlistedIntoText(t *testing.T) {
	for _, tt := range unlistedMarkdown {
		t.Run(tt.name, func(t *testing.T) {
			assertFiltered(t, tt.filtered, tt.text)
			rendered := must.Get(markup.Render(tt.text)).String()
			assert.Empty(t, unlisted(rendered))
			if tt.rendered != "" {
				assert.Equal(t, "<p>"+tt.rendered+"</p>\n", rendered)
			}
		})
	}
}

func TestSanitize(t *testing.T) {
	tests := []struct{ name, source, want string }{
		{
			"styles, handlers and open items",
			`<h1 style=a>A &amp; B</h1><ul><li>a<li><a href="https://docs.example.com/a" onclick=b>b</a></ul>`,
			`<h1>A &amp; B</h1><ul><li>a</li><li><a href="https://docs.example.com/a">b</a></li></ul>`,
		},
		{
			"images",
			`<img src="https://img.example.com/a" srcset="//spy.com" alt=a><img src=//spy.com alt="<b>">`,
			`<img src="https://img.example.com/a" alt="a">&lt;b&gt;`,
		},
		{
			"unlisted links",
			`<a href="https://spy.com/a">a</a> <a href=" javascript:a">b</a>`,
			`a (<code>spy.com</code>) b`,
		},
		{
			"what is not for reading",
			`<script>a</script><style>b</style><svg><image href=//spy.com /></svg><form><input>c<!-- d -->`,
			`c`,
		},
		{
			"stray and missing end tags",
			`</div><div><table background=//spy.com><tr><td colspan=2 align="a b">&#x202E;a`,
			`<p><table><tr><td colspan="2">a</td></tr></table></p>`,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			assert.Equal(t, tt.want, must.Get(markup.Sanitize(tt.source)).String())
		})
	}
}

func TestMarkupOptions(t *testing.T) {
	hosts := allowlist.MustHosts("https://a.example/docs/", "https://*.b.example")
	m := allowlist.MustMarkup(
		allowlist.WithLinks(hosts),
		allowlist.WithImages(hosts),
		allowlist.WithBaseURL("https://a.example/docs/x/"),
		allowlist.WithoutQueries(),
		allowlist.WithImageProxy("https://proxy.example/fetch?url="),
	)
	const text = "[a](../b?private#c) [d](/admin) ![e](f.png?private) ![g](//spy.com)"
	const proxied = "https://proxy.example/fetch?url=https%3A%2F%2Fa.example%2Fdocs%2Fx%2Ff.png"
	assert.Equal(t, "[a](https://a.example/docs/b#c) d ![e]("+proxied+") g", must.Get(m.Filter(text)).String())
	assert.Equal(t, `<p><a href="https://a.example/docs/b#c">a</a> d <img src="`+proxied+`" alt="e"> g</p>`+"\n", must.Get(m.Render(text)).String())

	assert.Contains(t, m.ContentSecurityPolicy(), "; img-src https://proxy.example/;")
	assert.Contains(t, allowlist.MustMarkup().ContentSecurityPolicy(), "; img-src 'none';")
	assert.Contains(t, allowlist.MustMarkup(allowlist.WithImages(hosts)).ContentSecurityPolicy(), "; img-src https://a.example/docs https://a.example/docs/ https://*.b.example;")
}

func TestBadMarkupOptions(t *testing.T) {
	tests := []struct {
		name   string
		option allowlist.MarkupOption
	}{
		{"zero hosts for links", allowlist.WithLinks(allowlist.Hosts{})},
		{"zero hosts for images", allowlist.WithImages(allowlist.Hosts{})},
		{"zero recipients", allowlist.WithMailLinks(allowlist.Recipients{})},
		{"a phone number with letters", allowlist.WithPhoneLinks("1-800-FLOWERS")},
		{"a relative base", allowlist.WithBaseURL("/")},
		{"a relative proxy", allowlist.WithImageProxy("a")},
		{"a proxy with a fragment", allowlist.WithImageProxy("https://proxy.example/#")},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := allowlist.NewMarkup(tt.option)
			assert.Error(t, err)
		})
	}
}

func TestMarkupLimits(t *testing.T) {
	render := func(text string) error {
		_, err := markup.Render(text)
		return err
	}
	filter := func(text string) error {
		_, err := markup.Filter(text)
		return err
	}
	sanitize := func(text string) error {
		_, err := markup.Sanitize(text)
		return err
	}
	longPath := strings.Repeat("a", 3000)
	tests := []struct {
		name  string
		apply func(string) error
		text  string
		code  string
	}{
		{"a long text", render, strings.Repeat("a", 1<<20+1), sinksafe.CodeTooLarge},
		{"a reused link", render, "[a]: https://docs.example.com/" + longPath + "\n\n" + strings.Repeat("[a] ", 10_000), sinksafe.CodeTooLarge},
		{"a reused image", filter, "[a]: https://img.example.com/" + longPath + "\n\n" + strings.Repeat("![a] ", 10_000), sinksafe.CodeTooLarge},
		{"many definitions", render, strings.Repeat("[a]: b\n", 2001), sinksafe.CodeTooLarge},
		{"a wide table", render, strings.Repeat("a|", 1000) + "\n" + strings.Repeat("-|", 1000) + strings.Repeat("\na", 3000), sinksafe.CodeTooLarge},
		{"deep quotes", render, strings.Repeat(">", 65) + "a", sinksafe.CodeTooDeep},
		{"deep lists", render, strings.Repeat("1. ", 65) + "a", sinksafe.CodeTooDeep},
		{"deep footnotes", render, strings.Repeat("[^a]: ", 65) + "a", sinksafe.CodeTooDeep},
		{"deep elements", sanitize, strings.Repeat("<b>", 65), sinksafe.CodeTooDeep},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { testenv.Refused(t, tt.apply(tt.text), tt.code) })
	}
}

func TestAZeroMarkupRefuses(t *testing.T) {
	_, err := allowlist.Markup{}.Filter("")
	testenv.Refused(t, err, sinksafe.CodeNoProof)
}

func TestStreamStopsAtItsLimit(t *testing.T) {
	w := allowlist.MustMarkup(allowlist.WithMaxMarkupBytes(4)).NewWriter(io.Discard)
	must.Get(io.WriteString(w, "1234"))
	_, err := io.WriteString(w, "5")
	testenv.Refused(t, err, sinksafe.CodeTooLarge)
	testenv.Refused(t, w.Close(), sinksafe.CodeTooLarge)
}

func TestStreamHoldsOnlyWhatIsUndecided(t *testing.T) {
	var out strings.Builder
	w := markup.NewWriter(&out)
	for _, step := range [][2]string{
		{"Hello wor", "Hello "}, {"ld, 你好", "world, 你好"}, {" ![a](https://spy", " "}, {".com) `<b", "a "}, {">` ", "`<b>` "}, {"\n```\n<i", "\n```\n<i"}, {"\n```\n[", "\n```\n"},
		{strings.Repeat("a ", 600), "&#91;" + strings.Repeat("a ", 600)},
	} {
		must.Get(io.WriteString(w, step[0]))
		require.Equal(t, step[1], out.String())
		out.Reset()
	}
	require.NoError(t, w.Close())
}

// Past the bound on what is held, a construct is escaped.
func TestLongConstructs(t *testing.T) {
	for _, filler := range []string{"a", " ", "`", "\\", "&#104;", "> ", "- ", "~", "茶", "/", "."} {
		for _, shape := range []string{
			"![@](//spy.com)", "![a](//spy.com/@)", "`@<img src=//spy.com>`", "@https://spy.com", "https://docs.example.com@.spy.com", "@<img src=//spy.com>",
			"```\n```@\n<img src=//spy.com>", "```@\n\n<img src=//spy.com>", "[a]:@//spy.com\n\n[a]", "<br>@\n`<img src=//spy.com>`", "- ```\n@<img src=//spy.com>",
			"$$@<img src=//spy.com>$$", "[^1]: @<img src=//spy.com>", "a [1) @](//spy.com)", "```math\n@\\\n```\n<img src=//spy.com>",
		} {
			for _, size := range []int{250, 508, 1022, 4090, 4096, 9000} {
				text := strings.Replace(shape, "@", strings.Repeat(filler, size/len(filler)), 1)
				written := stream(t, markup, text, func() int { return 997 })
				require.Equal(t, must.Get(markup.Filter(text)).String(), written[len(written)-1])
				require.Empty(t, unlisted(renderers.Goldmark(t, written[len(written)-1])), "%q with %d of %q", shape, size, filler)
			}
		}
	}
}
