package toolname

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzPortable(f *testing.F) {
	for _, name := range []string{"", "read_file", "1 a.b/c", "-", "查询", "a\n"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		portable := Portable(name)
		require.True(t, IsPortable(portable), "%q", portable)
		require.Equal(t, IsPortable(name), portable == name)
	})
}
