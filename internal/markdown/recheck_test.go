package markdown

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/netname"
)

func TestRecheckStopsWhatTheFirstLayerMightMiss(t *testing.T) {
	policy := NewPolicy(Config{Links: must.Get(netname.NewOrigins([]string{"https://a.example"}))})
	tests := []struct{ name, html, want string }{
		{"an unlisted image", `<p>a</p><code class="language-go"><img src="https://spy.example/">b`, `<p>a</p><code class="language-go">b`},
		{"an unlisted link", `<a href="https://spy.example/">a</a>`, "a"},
		{"a link with no scheme", `<a href="//spy.example/">a</a>`, "a"},
		{"a listed link", `<a href="https://a.example/">a</a>`, `<a href="https://a.example/">a</a>`},
		{"a script", "<p>a<script>b</script></p>", "<p>a</p>"},
		{"a comment", "a<!-- b -->", "a"},
		{"an event handler", "<p onclick=a>b</p>", "<p>b</p>"},
		{"an unknown attribute", `<ol id="a" start="2">`, `<ol start="2">`},
		{"an attribute on another element", `<p class="language-go">`, "<p>"},
		{"another value of an attribute", `<code class="a"><td align="left">`, `<code><td align="left">`},
		{"an unfinished tag", `a<a title="`, "a"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := policy.recheck(tt.html)
			require.NoError(t, err)
			assert.Equal(t, tt.want, got)
		})
	}
}

func TestRecheckKeepsEveryTextElement(t *testing.T) {
	policy := NewPolicy(Config{})
	for _, name := range textElements {
		page := "<" + name + ">a</" + name + ">"
		assert.Equal(t, page, must.Get(policy.recheck(page)))
	}
}
