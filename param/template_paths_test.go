package param

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestAStringCannotClimbOutOfItsPath(t *testing.T) {
	climbing := []string{"..", "../../logout?x=", "%2e%2E/a", ".%2e/a", "a/../../b", "./../a", "..?a", "..#a"}
	staying := []string{"7", "a/b.png", "a..b", "...", "..a/b..", ".", "./a", "a?next=../../b", "a#../..", "..%2Fa", "%252e%252e/a"}
	for name, source := range map[string]constant{
		"a link":            `<a href="/orders/{{.}}/view">a</a>`,
		"the end of a link": `<a href="https://a.example/orders/{{.}}">a</a>`,
		"a relative link":   `<a href="../{{.}}">a</a>`,
		"a second value":    `<form action="/users/{{7}}/{{8}}/orders/{{.}}"></form>`,
		"htmx":              `<p hx-post="/orders/{{.}}"></p>`,
		"a srcset":          `<img srcset="/a.png 1x, /i/{{.}} 2x">`,
		"a quoted refresh":  `<meta http-equiv="refresh" content="0; url='/orders/{{.}}'">`,
		"CSS":               `<p style="background: url('/i/{{.}}')">a</p>`,
		"an import":         `<style>@import "/themes/{{.}}";</style>`,
		"printf":            `<a href="{{printf "/users/%d/orders/%s" 7 .}}">a</a>`,
		"a variable":        `{{$base := "https://a.example/docs"}}<a href="{{$base}}/{{.}}">a</a>`,
	} {
		t.Run(name, func(t *testing.T) {
			tmpl := MustTemplate(source)
			for _, text := range climbing {
				_, err := tmpl.Bind(text)
				testenv.Refused(t, err, sinksafe.CodeURLDenied, text)
				assert.ErrorContains(t, err, "leaves the path", text)
			}
			for _, text := range staying {
				_, err := tmpl.Bind(text)
				assert.NoError(t, err, text)
			}
		})
	}
}

func TestDotSegmentsAreReadAsABrowserReadsThem(t *testing.T) {
	docs := must.Get(allowlist.MustHosts("https://a.example").Check("https://a.example/docs/"))
	for _, c := range []struct {
		name             string
		source           constant
		refused, allowed any
	}{
		{"down and up again", `<a href="/a/{{.}}">`, "b/../..", "b/../c"},
		{"a backslash", `<p hx-get="/a/{{.}}">`, `..\b`, `b\c`},
		{"a tab", `<p hx-get="/a/{{.}}">`, ".\t./b", ". ./b"},
		{"a space at the end", `<p hx-get="/a/{{.}}">`, ".. ", ".. /b"},
		{"two values", `<a href="/a/{{index . 0}}{{index . 1}}/b">`, []string{".", "."}, []string{".", "a"}},
		{"the template's dot", `<a href="/a/{{index . 0}}.{{index . 1}}">`, []string{"", "./b"}, []string{"b", "png"}},
		{"the end of the template's dots", `<a href="/a/..{{.}}">`, "/b", "b"},
		{"the template's start of a name", `<a href="/a/order-{{.}}">`, "1/../b", "1/b"},
		{"the template's own climb", `<a href="/a/{{.}}/../b">`, "..", "c"},
		{"a proof's path", `<a href="{{index . 0}}{{index . 1}}">`, []any{docs, "../admin"}, []any{docs, "a/b"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			tmpl := MustTemplate(c.source)
			_, err := tmpl.Bind(c.refused)
			testenv.Refused(t, err, sinksafe.CodeURLDenied)
			_, err = tmpl.Bind(c.allowed)
			assert.NoError(t, err)
		})
	}
	dotted := must.Get(allowlist.MustHosts("https://a.example").Check("https://a.example/a/../b/%2e%2e/c"))
	must.Get(MustTemplate(`<a href="{{.}}">`).Bind(dotted))
	_, err := MustTemplate(`<a href="https://a.example/{{.}}" data-url="{{.}}" title="/a/{{.}}"><a href="/a?b={{.}}">`).Bind("../b")
	assert.NoError(t, err, "no path is fixed")
}
