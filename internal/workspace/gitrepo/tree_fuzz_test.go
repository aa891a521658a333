package gitrepo

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
)

type discardingPipe struct{ io.Writer }

func (discardingPipe) Close() error { return nil }

// The entries of a tree account for all its bytes, so none can pass the filter unseen.
func FuzzTree(f *testing.F) {
	rawID := strings.Repeat("\x00 ", 10)
	f.Add([]byte("100644 a b.txt\x00" + rawID + "40000 d\x00" + rawID))
	f.Add([]byte("100644 a\x00short"))
	f.Fuzz(func(t *testing.T, content []byte) {
		id := strings.Repeat("a", 40)
		answer := fmt.Appendf(nil, "%s tree %d\n%s\n", id, len(content), content)
		s := &store{requests: discardingPipe{io.Discard}, answers: bufio.NewReader(bytes.NewReader(answer))}
		entries, err := s.readTree(id)
		if err != nil {
			return
		}
		var written strings.Builder
		for _, entry := range entries {
			fmt.Fprintf(&written, "%s %s\x00%s", entry.mode, entry.name, must.Get(hex.DecodeString(entry.id)))
		}
		require.Equal(t, string(content), written.String())
	})
}
