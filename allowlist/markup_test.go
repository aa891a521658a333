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

func TestFilterKeepsOrdinaryText(t *testing.T) {
	for _, text := range []string{
		"# Title\r\n\r\nPlain *prose*, 1 < 2 & a[0]: [x] (y), e.g. Node.js!\r\n", "Use `Stack<Plate>` or ``a`<b>``, and `a\nb <c>`.", "a<br>b, H<sub>2</sub>O\n\n<br>\n\nc",
		"```html\n<img src=https://spy.com>\n```\n", "1. Run:\n   ~~~\n   curl https://spy.com\n   ~~~\n   - b\n\n         <T>\n", "> ```\n> <T>\n> ```", "a\n\n    Stack<Plate>\n",
		"1. a\nlazy\n2. b\n    ```\n    <T>\n    ```", "1. a\n\t- b\n\t\t```\n\t\ta[i](b)\n\t\t```", "| `a \\| b` |\n|-|\n- `a | B<T>`\n\n## `a|b`\n---",
		"见[中文\n文档](https://docs.example.com/a), [[1]](https://docs.example.com/v1.2/@x/a.html#b_)",
		"| a | b |\n|---|---|\n| `<T>` | `a\\|b` |\n", "می\u200cخواهم 👩\u200d💻 ❤\ufe0f 🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F", "- [ ] do\n\nA note[^1].\n\n[^1]: See the book.\n",
		`[docs](https://docs.example.com/a_(b)?c=d#e "Title"), [up](#top), [[1]](https://docs.example.com/a) and [![logo](https://img.example.com/a.png)](https://docs.example.com)`,
		"See https://docs.example.com/a/b.html?c=d. (https://docs.example.com) or <https://docs.example.com/x>, [ref][r].\n\n[r]: https://docs.example.com/r 'Title'\n",
	} {
		assert.Equal(t, text, must.Get(markup.Filter(text)).String())
	}
}

func TestMarkupTurnsWhatIsUnlistedIntoText(t *testing.T) {
	const host = "<code>spy.com</code>"
	for text, want := range map[string][2]string{ // filtered, and rendered
		"a ![b](https://spy.com/?q=private) c":                {"a b c", "a b c"},
		"![a [b] c](<https://spy.com/a b> 't')":               {"a [b] c", "a [b] c"},
		"![a](https://docs.example.com/a.png)":                {"a", "a"},
		"![a][r]\n\n[r]: https://spy.com/private":             {"a\n\n\\[r]: `spy.com`", "a"},
		"[a](https://docs.example.com@spy.com/b).":            {"a (`spy.com`).", "a (" + host + ")."},
		"<https://spy.com/a> www.spy.com/a":                   {"`spy.com` `www.spy.com`", host + " <code>www.spy.com</code>"},
		"see https://spy.com/private, 好":                      {"see `spy.com`, 好", "see " + host + ", 好"},
		"[a](javascript:alert(1)) [b](/c) [d](data:,)":        {"a b d", "a b d"},
		"Stack<Plate> <b onclick=a>":                          {"Stack&lt;Plate> &lt;b onclick=a>", "Stack&lt;Plate&gt; &lt;b onclick=a&gt;"},
		"ann@spy.com, spy.com/a":                              {`ann\@spy\.com, spy\.com/a`, "ann@spy.com, spy.com/a"},
		"a\u202eb\U000E0041c\ufe0f\ufe01 &#x202E;":            {"abc\ufe0f \uFFFD", "abc\ufe0f "},
		"见：https://spy.com/?q=private，再试 https://spy.com/a。好": {"见：`spy.com`，再试 `spy.com`。好", "见：" + host + "，再试 " + host + "。好"},
		"<b>open": {"<b>open", "&lt;b&gt;open"},
	} {
		assert.Equal(t, want[0], must.Get(markup.Filter(text)).String())
		assert.Equal(t, "<p>"+want[1]+"</p>\n", must.Get(markup.Render(text)).String())
	}
	assert.Equal(t, "\\[1]: `spy.com`\n\n[2]: #a", must.Get(markup.Filter("[1]: //spy.com\n[2]: #a")).String())
	assert.Equal(t, "![ab](https://img.example.com/a)", must.Get(markup.Filter("![a&#xE0041;b](https://img.example.com/a)")).String())
	assert.Equal(t, "[r]: #\n\n![a](https://img.example.com/a)", must.Get(markup.Filter("[r]: https://img.example.com/a\n\n![a][R]")).String())
}

func TestSanitize(t *testing.T) {
	for source, want := range map[string]string{
		`<h1 style=a>A &amp; B</h1><ul><li>a<li><a href="https://docs.example.com/a" onclick=b>b</a></ul>`: `<h1>A &amp; B</h1><ul><li>a</li><li><a href="https://docs.example.com/a">b</a></li></ul>`,
		`<img src="https://img.example.com/a" srcset="//spy.com" alt=a><img src=//spy.com alt="<b>">`:      `<img src="https://img.example.com/a" alt="a">&lt;b&gt;`,
		`<a href="https://spy.com/a">a</a> <a href=" javascript:a">b</a>`:                                  `a (<code>spy.com</code>) b`,
		`<script>a</script><style>b</style><svg><image href=//spy.com /></svg><form><input>c<!-- d -->`:    `c`,
		`</div><div><table background=//spy.com><tr><td colspan=2 align="a b">&#x202E;a`:                   `<p><table><tr><td colspan="2">a</td></tr></table></p>`,
	} {
		assert.Equal(t, want, must.Get(markup.Sanitize(source)).String())
	}
}

func TestMarkupOptions(t *testing.T) {
	hosts := allowlist.MustHosts("https://a.example/docs/", "https://*.b.example")
	m := allowlist.MustMarkup(allowlist.WithLinks(hosts), allowlist.WithImages(hosts), allowlist.WithBaseURL("https://a.example/docs/x/"),
		allowlist.WithoutQueries(), allowlist.WithImageProxy("https://proxy.example/fetch?url="))
	const text, proxied = "[a](../b?private#c) [d](/admin) ![e](f.png?private) ![g](//spy.com)", "https://proxy.example/fetch?url=https%3A%2F%2Fa.example%2Fdocs%2Fx%2Ff.png"
	assert.Equal(t, "[a](https://a.example/docs/b#c) d ![e]("+proxied+") g", must.Get(m.Filter(text)).String())
	assert.Equal(t, `<p><a href="https://a.example/docs/b#c">a</a> d <img src="`+proxied+`" alt="e"> g</p>`+"\n", must.Get(m.Render(text)).String())

	assert.Contains(t, m.ContentSecurityPolicy(), "; img-src https://proxy.example/;")
	assert.Contains(t, allowlist.MustMarkup().ContentSecurityPolicy(), "; img-src 'none';")
	assert.Contains(t, allowlist.MustMarkup(allowlist.WithImages(hosts)).ContentSecurityPolicy(), "; img-src https://a.example/docs https://a.example/docs/ https://*.b.example;")
	for i, opt := range []allowlist.MarkupOption{allowlist.WithLinks(allowlist.Hosts{}), allowlist.WithImages(allowlist.Hosts{}), allowlist.WithBaseURL("/"), allowlist.WithImageProxy("a")} {
		_, err := allowlist.NewMarkup(opt)
		assert.Error(t, err, i)
	}
}

func TestMarkupLimits(t *testing.T) {
	reused := "[a]: https://docs.example.com/" + strings.Repeat("a", 3000) + "\n\n" + strings.Repeat("[a] ", 10_000)
	for text, code := range map[string]string{
		strings.Repeat("a", 1<<20+1): sinksafe.CodeTooLarge, reused: sinksafe.CodeTooLarge, strings.Repeat("[a]: b\n", 2001): sinksafe.CodeTooLarge,
		strings.Repeat("a|", 1000) + "\n" + strings.Repeat("-|", 1000) + strings.Repeat("\na", 3000): sinksafe.CodeTooLarge,
		strings.Repeat(">", 65) + "a": sinksafe.CodeTooDeep, strings.Repeat("1. ", 65) + "a": sinksafe.CodeTooDeep,
	} {
		_, err := markup.Render(text)
		testenv.Refused(t, err, code, "%.40s", text)
	}
	_, err := markup.Filter(strings.NewReplacer("docs.", "img.", "[a] ", "![a] ").Replace(reused))
	testenv.Refused(t, err, sinksafe.CodeTooLarge)
	_, err = markup.Sanitize(strings.Repeat("<b>", 65))
	testenv.Refused(t, err, sinksafe.CodeTooDeep)
	_, err = allowlist.Markup{}.Filter("")
	testenv.Refused(t, err, sinksafe.CodeNoProof)

	w := allowlist.MustMarkup(allowlist.WithMaxMarkupBytes(4)).NewWriter(io.Discard)
	must.Get(io.WriteString(w, "1234"))
	_, err = io.WriteString(w, "5")
	testenv.Refused(t, err, sinksafe.CodeTooLarge)
	testenv.Refused(t, w.Close(), sinksafe.CodeTooLarge)
}

func TestStreamHoldsOnlyWhatIsUndecided(t *testing.T) {
	var out strings.Builder
	w := markup.NewWriter(&out)
	for _, step := range [][2]string{
		{"Hello wor", "Hello "}, {"ld, 你好", "world, 你好"}, {" ![a](https://spy", " "}, {".com) `<b", "a "}, {">` ", "`<b>` "}, {"\n```\n<i", "\n```\n<i"}, {"\n```\n[", "\n```\n"},
		{strings.Repeat("a ", 600), `\[` + strings.Repeat("a ", 600)},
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
