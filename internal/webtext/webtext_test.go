package webtext

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func init() { testenv.Seed() }

var location = &url.URL{Scheme: "https", Host: "a.example", Path: "/docs/page"}

func TestMarkdown(t *testing.T) {
	for _, test := range []struct{ name, page, want string }{
		{"title and heading", "<title>T</title><h2>Head</h2><p>one\r\n two<p>three", "Title: T\n\n## Head\n\none two\n\nthree"},
		{"entities and brackets", "a &lt; b &amp; c < d_e*", "a < b & c < d_e*"},
		{"emphasis within a word", "ab<b>cd</b><i>ef</i> g", "abcdef g"},
		{"what is not shown", "a<script>x<b></script><style>y</style><!-- z --><template><p>w</template>b", "ab"},
		{"noscript", "<noscript><p>Enable it</p></noscript>", "Enable it"},
		{"an icon's title", "<title>T</title><svg><title>icon</title><style/></svg>x", "Title: T\n\nx"},
		{"a relative link", `see <a href="../x?a=1+2&amp;b=(c)"> it</a>.`, "see [it](https://a.example/x?a=1+2&b=%28c%29)."},
		{"a base", `<base href="//b.example/v2/"><a href=x>it</a>`, "[it](https://b.example/v2/x)"},
		{"links to no document", `<a href="#top">a</a> <a href="JavaScript:x()">b</a> <a href=x></a>`, "a b"},
		{"a link around blocks", `<a href=/x><h3>A</h3><p>b</p></a>`, "### [A](https://a.example/x)\n\nb"},
		{"an unclosed link", `<a href=/x>a <a href=/y>b`, "[a](https://a.example/x) [b](https://a.example/y)"},
		{"an image", `<a href=/><img src="data:image/png;base64,AAAA" alt="Home"></a>`, "[(image: Home)](https://a.example/)"},
		{"lists", "<ol start=3><li><p>a<ul><li>b<li></ul><li>c</ol>d", "3. a\n  - b\n4. c\n\nd"},
		{"a table", "<table><tr><th>a<th>b<th>c<tr><td><p>1</p><td><td>3</table>x", "| a | b | c\n| 1 |  | 3\n\nx"},
		{"code", "<pre>\nif a &lt; b {\n\t<b>x</b>\n\n}</pre>y", "```\nif a < b {\n\tx\n\n}\n```\n\ny"},
		{"code with a fence", "<pre>```<br>a", "``````\n```\na\n``````"},
		{"marks that change the meaning", "10<sup>2</sup> <del>$5</del> $4", "10^2 ~~$5~~ $4"},
	} {
		t.Run(test.name, func(t *testing.T) { assert.Equal(t, test.want, Markdown(test.page, location)) })
	}
}

func TestMarkdownStaysInProportionToAnyPage(t *testing.T) {
	const times = 20_000
	long := "<base href=/" + strings.Repeat("a", times) + "/>"
	for name, page := range map[string]string{
		"deep":           strings.Repeat("<div><blockquote><ul><li>", times) + strings.Repeat("x<br>", times),
		"a ragged table": "<table>" + strings.Repeat("<td colspan=1000>x", times) + strings.Repeat("<tr><td>x", times),
		"a long base":    long + strings.Repeat("<a href=y>x</a>", times),
		"a long link":    "<a href=/" + strings.Repeat("a", times) + ">" + strings.Repeat("<p>x", times),
	} {
		t.Run(name, func(t *testing.T) {
			text := Markdown(page, location)
			assert.GreaterOrEqual(t, strings.Count(text, "x"), times)
			assert.Less(t, len(text), 4*len(page)+1<<20)
		})
	}
}

func TestMisnestedMarkupLosesNoWord(t *testing.T) {
	pieces := strings.Fields("WORD <p> </p> <pre> </pre> <ul> </ul> <ol> <li> </li> <table> <tr> <td> </tr> <h1> </h1> <a> </a> <br> </div> <del>")
	rapid.Check(t, func(t *rapid.T) {
		page := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		text := Markdown(strings.ReplaceAll(page, "<a>", "<a href=x>"), location)
		require.Equal(t, strings.Count(page, "WORD"), strings.Count(text, "WORD"))
		require.Equal(t, strings.Count(text, "["), strings.Count(text, "]("))
	})
}

func TestFormats(t *testing.T) {
	ascii := strings.Repeat("a", 2*StartBytes)
	const binary = ""
	for _, test := range []struct{ name, contentType, body, want string }{
		{"a charset in the header", "text/plain; charset=GBK", "\xd6\xd0\xce\xc4", "中文"},
		{"a charset in the page", "text/html", "<meta charset='koi8-r'>\xc4\xc1", "<meta charset='koi8-r'>да"},
		{"a charset in XML", "application/rss+xml", `<?xml version="1.0" encoding="ISO-8859-1"?>` + "\xe9", `<?xml version="1.0" encoding="ISO-8859-1"?>é`},
		{"the header before the page", "text/html; charset=utf-8", "<meta charset=gbk>é", "<meta charset=gbk>é"},
		{"plain text that mentions a charset", "text/plain", "<meta charset=gbk>é", "<meta charset=gbk>é"},
		{"UTF-8 that starts in ASCII", "text/html", ascii + "é", ascii + "é"},
		{"an old page with no charset", "text/html", "caf\xe9 noir", "café noir"},
		{"an unknown charset", "text/plain; charset=none", "caf\xe9", "caf\xe9"},
		{"a byte order mark", "application/json", "\uFEFF{}", "{}"},
		{"UTF-16", "text/plain; charset=latin1", "\xff\xfeh\x00i\x00", "hi"},
		{"source code called binary", "application/octet-stream", "package a", "package a"},
		{"text that starts as a bitmap does", "text/plain", "BMW", "BMW"},
		{"no type", "", "hello", "hello"},
		{"an image called text", "text/plain", "\x89PNG\r\n\x1a\n\x00\x00", binary},
		{"a PDF", "application/pdf", "%PDF-1.7\n", binary},
	} {
		t.Run(test.name, func(t *testing.T) {
			format := FormatOf(test.contentType, []byte(test.body[:min(len(test.body), StartBytes)]))
			require.Equal(t, test.want != binary, format.IsText)
			if format.IsText {
				assert.Equal(t, test.want, format.Decode([]byte(test.body)))
			}
		})
	}
}
