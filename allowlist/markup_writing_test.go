package allowlist_test

import (
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/renderers"
)

var anyTag = regexp.MustCompile(`<[^>]*>`)

func TestFootnotesAreKeptAndJudged(t *testing.T) {
	tests := []struct{ name, note, shown string }{
		{"one word", "Ibid.", "Ibid."},
		{"one word and a title", `Smith "Tea"`, "Smith"},
		{"prose", "See the book.", "See the book."},
		{"Chinese", "见《茶经》。", "见《茶经》。"},
		{"a listed link", "[Report](https://docs.example.com/a)", `<a href="https://docs.example.com/a">Report</a>`},
		{"a listed URL", "https://docs.example.com/a", `href="https://docs.example.com/a"`},
		{"an unlisted link", "[Report](https://spy.com/a)", "Report (" + spyAsCode + ")"},
		{"an unlisted URL", "https://spy.com/a", spyAsCode},
		{"an unlisted image", "![Chart](https://spy.com/a)", "Chart"},
		{"a script", "javascript:alert(1)", "javascript:alert(1)"},
		{"a note on the next line", "\n    Ibid.", "Ibid."},
		{"two paragraphs", "One.\n\n    Two [a](//spy.com).", "Two a (" + spyAsCode + ")."},
	}
	var filtered []string
	for _, tt := range tests {
		text := "Tea is old.[^1]\n\n[^1]: " + tt.note + "\n"
		page := must.Get(markup.Render(text)).String()
		_, notes, _ := strings.Cut(page, `<div class="footnotes" role="doc-endnotes">`)
		assert.Contains(t, notes, tt.shown, tt.name)
		assert.Empty(t, unlisted(page), tt.name)

		output := must.Get(markup.Filter(text)).String()
		assertFiltered(t, output, text)
		filtered = append(filtered, output)
	}

	withoutNotes := renderers.InNode(t, renderers.Plain, filtered)
	for i, pages := range renderers.InNode(t, renderers.Maths, filtered) {
		for client, page := range pages {
			_, notes, _ := strings.Cut(page, "<li id=")
			assert.Contains(t, notes, tests[i].shown, "%s: %q", client, filtered[i])
			assert.Empty(t, unlisted(page), "%s: %q", client, filtered[i])
		}
		for client, page := range withoutNotes[i] {
			assert.Empty(t, unlisted(page), "%s: %q", client, filtered[i])
		}
	}
}

func TestFootnoteIDsAreUnique(t *testing.T) {
	const text = "a[^login] b[^login] c[^2]\n\n[^login]: d\n[^2]: e"
	page := must.Get(markup.Render(text)).String() + must.Get(markup.Render(text)).String()
	ids := map[string]bool{}
	for _, groups := range regexp.MustCompile(` id="([^"]*)"`).FindAllStringSubmatch(page, -1) {
		ids[groups[1]] = true
		assert.NotContains(t, groups[1], "login")
		assert.Contains(t, page, `href="#`+groups[1]+`"`)
	}
	assert.Len(t, ids, 10, "three references and two notes, twice")

	forged := must.Get(markup.Sanitize(page)).String()
	assert.NotContains(t, forged, "id=")
}

func TestEmphasisAndTildes(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"a closer after punctuation", "**提示：**请先备份。", "<strong>提示：</strong>请先备份。"},
		{"an opener before punctuation", "这是**“重点”**内容", "这是<strong>“重点”</strong>内容"},
		{"two in a row", "**安盛（AXA）**和**忠利**亦是", "<strong>安盛（AXA）</strong>和<strong>忠利</strong>亦是"},
		{"Latin after it", "**注意：**Go 很快", "<strong>注意：</strong>Go 很快"},
		{"Japanese", "これは*「重要」*です", "これは<em>「重要」</em>です"},
		{"Korean", "**스크립트(script)**는", "<strong>스크립트(script)</strong>는"},
		{"a closer before punctuation", "**提示**：好", "<strong>提示</strong>：好"},
		{"a strike", "~~旧价：~~新价", "<del>旧价：</del>新价"},
		{"English", "**Note:**do", "**Note:**do"},
		{"signs", "单价*（1+税率）*数量", "单价*（1+税率）*数量"},
		{"stars in names", "PRM*、FMT*、BIT", "PRM*、FMT*、BIT"},
		{"ranges", "配送需要2~4天，运费8~12元。", "配送需要2~4天，运费8~12元。"},
		{"single tildes", "~a~ and ~5 or ~6", "~a~ and ~5 or ~6"},
	}
	repairing := allowlist.MustMarkup(allowlist.WithEmphasisRepair())
	var filtered []string
	for _, tt := range tests {
		assert.Equal(t, "<p>"+tt.want+"</p>\n", must.Get(markup.Render(tt.text)).String(), tt.name)
		assertFiltered(t, tt.text, tt.text)

		output := must.Get(repairing.Filter(tt.text)).String()
		var streamed strings.Builder
		w := repairing.NewWriter(&streamed)
		must.Get(io.Copy(w, iotest.OneByteReader(strings.NewReader(tt.text))))
		require.NoError(t, w.Close())
		assert.Equal(t, output, streamed.String(), tt.name)
		filtered = append(filtered, output)
	}
	alike := strings.NewReplacer("<s>", "<del>", "</s>", "</del>", "\u2060", "")
	for i, pages := range renderers.InNode(t, renderers.Plain, filtered) {
		for client, page := range pages {
			got, _ := appearance(alike.Replace(page))
			assert.Equal(t, "<p>"+tests[i].want+"</p>", got, "%s: %q", client, filtered[i])
		}
	}
}

func TestPhoneAndMailLinks(t *testing.T) {
	m := allowlist.MustMarkup(
		allowlist.WithMailLinks(allowlist.MustRecipients("@shop.example")),
		allowlist.WithPhoneLinks("+1 (555) 0199"),
	)
	tests := []struct{ name, text, filtered, rendered string }{
		{"an unlisted number", "[call us](tel:+15550100)", "call us (`+15550100`)", "call us (<code>+15550100</code>)"},
		{"a text message", "[text](sms:+15550199?body=private)", "text (`+15550199`)", "text (<code>+15550199</code>)"},
		{"an unlisted address", "[write](mailto:ann@spy.com?body=private)", "write (`ann@spy.com`)", "write (<code>ann@spy.com</code>)"},
		{"a number as its own text", "Call [+1 555 0100](tel:+1-555-0100)", "Call +1 555 0100", "Call +1 555 0100"},
		{"markup in an address", "[a](mailto:b%60%3Cimg%3E)", "a (`b`)", "a (<code>b</code>)"},
		{"a listed number", "[call](TEL:+1-555-0199)", "[call](tel:+15550199)", `<a href="tel:+15550199">call</a>`},
		{"a listed number with an extension", "[call](tel:+15550199;ext=1)", "call (`+15550199;ext=1`)", "call (<code>+15550199;ext=1</code>)"},
		{
			"a listed address with a copy", "[write](mailto:help@shop.example?bcc=ann@spy.com&body=private)",
			"[write](mailto:help@shop.example)", `<a href="mailto:help@shop.example">write</a>`,
		},
		{
			"a second address", "[write](mailto:ann@spy.com,help@shop.example)",
			"write (`ann@spy.com,help@shop.example`)", "write (<code>ann@spy.com,help@shop.example</code>)",
		},
		{"a listed autolink", "<help@shop.example>", "<help@shop.example>", `<a href="mailto:help@shop.example">help@shop.example</a>`},
		{"an image", "![a](mailto:help@shop.example)", "a", "a"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			assert.Equal(t, tt.filtered, must.Get(m.Filter(tt.text)).String())
			assert.Equal(t, "<p>"+tt.rendered+"</p>\n", must.Get(m.Render(tt.text)).String())
		})
	}
	sanitized := must.Get(m.Sanitize(`<a href="tel:+15550199">a</a> <a href="mailto:b@spy.com">c</a>`))
	assert.Equal(t, `<a href="tel:+15550199">a</a> c (<code>b@spy.com</code>)`, sanitized.String())
}

func TestRunsOfBlanksAreCut(t *testing.T) {
	blanks := regexp.MustCompile(`[\x{200B}-\x{200F}\x{2060}-\x{2064}\x{FE0F}\x{AD}\x{3164}]{4}`)
	for _, unit := range []string{"\u200b\u200c", "\u200d\ufe0f", "\u2062\u00ad\u3164", "&#8203;&zwnj;", "&ZeroWidthSpace;\u200c", "\u200b\u202e"} {
		text := "a" + strings.Repeat(unit, 400) + "b"
		filtered := must.Get(markup.Filter(text)).String()
		assertFiltered(t, filtered, text)
		for _, page := range []string{renderers.Goldmark(t, filtered), must.Get(markup.Render(text)).String(), must.Get(markup.Sanitize(text)).String()} {
			require.NotRegexp(t, blanks, anyTag.ReplaceAllString(page, ""), "%q", unit)
		}
	}
	for _, needed := range []string{"❤\ufe0f\u200d🔥", "ل\u200d\u200c\u200dا", "क्\u200dष", "&#x2764;&#xFE0F;&#x200D;&#x1F525;"} {
		assertFiltered(t, needed, needed)
	}
}

func TestStreamPassesWhatCannotBecomeALink(t *testing.T) {
	for _, text := range []string{
		"Pick x in [0, 1) and go on ", "[0, 1) is where ", "取[0, 1)中的数，", "It costs $5 and then ", "$HOME is where your files are ", "售价$5，含运费",
		"So $x$ and ", "2~4 or **bold ", "Tea.[^1] And ",
	} {
		var out strings.Builder
		must.Get(markup.NewWriter(&out).Write([]byte(text)))
		assert.Equal(t, text, out.String())
	}
}

func TestALinkIsJudgedAfterItsBracketHasPassed(t *testing.T) {
	assertFiltered(t, "a [1) b](https://docs.example.com/a) c", "a [1) b](https://docs.example.com/a) c")
	assertFiltered(t, "a [1) b] (`spy.com`) c", "a [1) b](https://spy.com/a) c")
	assertFiltered(t, "[1) b]\\: /\\/spy\\.com", "[1) b]: //spy.com")
}
