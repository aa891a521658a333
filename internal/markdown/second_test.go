package markdown

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func init() { testenv.Seed() }

func respelt(page string) (spelt string) {
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		spelt += tokens.Token().String()
	}
	return spelt
}

func TestTheSecondLayerGivesWhatBluemondayAloneWould(t *testing.T) {
	layer := NewSecondLayer(func(url string) bool { return url == "https://a.example/" })
	assert.Equal(t, `<p>a</p><code class="language-go">b`, must.Get(layer.Apply([]byte(`<p>a</p><code class="language-go"><img src="https://spy.example/">b`))))
	pieces := []string{
		"<p>", "</p>", "<li>", "a", " ", "&lt;", `"`, ">", "<", "<!--", "<script>", "</script>", "<P>", "<p", "<p onclick=a>", `<p class="language-go">`, `<code class="a">`,
		`<code class="language-go">`, `<td align="left">`, `<ol start="2">`, `<ol id="a">`, `<a href="https://a.example/">`, `<a href="https://spy.example/">`, "</a>", `<a title="`,
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6), 50, 50).Draw(t, "") {
			page := strings.Join(parts, "")
			require.Equal(t, respelt(layer.sanitizer.Sanitize(page)), respelt(must.Get(layer.Apply([]byte(page)))), page)
		}
	})
}
