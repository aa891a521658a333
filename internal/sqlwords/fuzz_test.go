package sqlwords_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/sqlwords"
)

// A name is found wherever it stands apart, and a word is not found within a longer one.
func FuzzNameInText(f *testing.F) {
	f.Add("Copied from", "Email", "each night.")
	f.Add("来自", "home address", "的值")
	f.Fuzz(func(t *testing.T, before, name, after string) {
		if name == "" {
			return
		}
		require.True(t, sqlwords.NewSet(name).In(before+" "+name+" "+after))

		isAbsent := !strings.Contains(strings.ToLower(before+" "+after), "email")
		if isAbsent {
			require.False(t, sqlwords.NewSet("email").In(before+" emails "+after))
		}
	})
}
