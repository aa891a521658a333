package comment

import (
	"go/ast"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var continuesWord = regexp.MustCompile(`\A\pL`)

// A comment that starts as a directive is either read as one, or reported as misspelt.
func FuzzDirective(f *testing.F) {
	for _, rest := range []string{"", " the name is ours", ": the name is ours", " // want", "d", "All of it"} {
		f.Add(rest)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		comment := &ast.Comment{Text: "//sinkvet:ignore" + rest}
		reason, isIgnore := directive(comment, "ignore")

		require.Equal(t, !continuesWord.MatchString(rest), isIgnore)
		require.Regexp(t, lookalike, comment.Text)
		require.Contains(t, rest, reason)
		require.Equal(t, strings.TrimSpace(reason), reason)
		require.NotContains(t, reason, "//")
	})
}
