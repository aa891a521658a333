package marker_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/marker"
)

func TestMarkersAreRecognised(t *testing.T) {
	github, card := marker.For("github"), marker.For("卡号 2")
	for _, c := range []struct {
		name  string
		text  string
		count int
		first string
	}{
		{"one", "token: " + github, 1, github},
		{"repeated", github + card + "\n" + github, 3, github},
		{"escaped for markdown", `\[REDACTED:github\]`, 1, github},
		{"escaped for a URL", "https://app:%5BREDACTED%3Agithub%5D@db.example", 1, github},
		{"escaped for HTML", "&#91;REDACTED:github&#93;", 1, github},
		{"no rule", "[REDACTED] and [REDACTED:]", 0, ""},
		{"a format string", `"[REDACTED:%s]"`, 0, ""},
		{"unclosed", "[REDACTED:github", 0, ""},
	} {
		assert.Equal(t, c.count, marker.Count([]byte(c.text)), c.name)
		assert.Equal(t, c.first, marker.First(c.text), c.name)
	}
}
