package marker_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/marker"
)

func TestMarkersAreRecognised(t *testing.T) {
	github, card := marker.For("github"), marker.For("卡号 2")
	for _, c := range []struct {
		name     string
		text     string
		count    int
		distinct []string
	}{
		{"one", "token: " + github, 1, []string{github}},
		{"repeated", github + card + "\n" + github, 3, []string{github, card}},
		{"no rule", "[REDACTED] and [REDACTED:]", 0, nil},
		{"a format string", `"[REDACTED:%s]"`, 0, nil},
		{"unclosed", "[REDACTED:github", 0, nil},
	} {
		assert.Equal(t, c.count, marker.Count([]byte(c.text)), c.name)
		assert.Equal(t, c.distinct, marker.Distinct(c.text), c.name)
	}
}
