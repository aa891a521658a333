package param_test

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/sinksafe/sinksafe/param"
)

// No data takes a page's URL off the author's host, or out of the author's path.
func FuzzDataInAURL(f *testing.F) {
	templates := []param.Template{
		param.MustTemplate(`<a href="/docs/{{.A}}{{.B}}">a</a>`),
		param.MustTemplate(`<a href="/docs/{{.A}}/{{.B}}">a</a>`),
		param.MustTemplate(`<img src="/docs/.{{.A}}?q={{.B}}">`),
		param.MustTemplate(`<img src="https://shop.example/docs/{{.A}}.{{.B}}">`),
	}
	for _, seed := range [][2]string{{"a", "b"}, {".", "."}, {"%2e", "%2E/"}, {"/spy.example", `\`}, {"", "@spy.example"}} {
		f.Add(seed[0], seed[1])
	}
	base := &url.URL{Scheme: "https", Host: "shop.example"}
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, template := range templates {
			page, err := template.Bind(struct{ A, B string }{a, b})
			if err != nil {
				continue
			}
			tokens := html.NewTokenizer(strings.NewReader(page.String()))
			tokens.Next()
			attributes := tokens.Token().Attr
			require.Len(t, attributes, 1)
			target, err := base.Parse(attributes[0].Val)
			require.NoError(t, err)
			require.Equal(t, base.Host, target.Host)
			require.Regexp(t, `\A/docs(/|\z)`, path.Clean(target.Path), "%s", page)
		}
	})
}
