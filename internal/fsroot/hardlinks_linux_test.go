package fsroot

import (
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestTheSearchForHardLinksHasALimit(t *testing.T) {
	const limit = 20
	for entries, wantCode := range map[int]string{limit: "", limit + 1: sinksafe.CodeTooLarge, 10 * limit: sinksafe.CodeTooLarge} {
		top := testenv.Tree(t, map[string]string{"linked": "", "plain": ""})
		const present = 3 // with the root
		for i := range entries - present {
			require.NoError(t, os.Link(top+"/linked", top+"/"+strconv.Itoa(i)))
		}
		root := must.Get(NewRoot(top, Globs{}))
		root.hardLinks.limit = limit

		_, err := root.Check("linked")
		assert.Equal(t, wantCode, sinksafe.Code(err), "with %d entries: %v", entries, err)
		_, err = root.Check("plain")
		assert.NoError(t, err)
	}
}
