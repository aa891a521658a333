package allowlist_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestADenyRuleCoversEveryNameInItsDir(t *testing.T) {
	top := testenv.Tree(t, map[string]string{"secret/.netrc": "", "open/": ""})
	require.NoError(t, os.Link(filepath.Join(top, "secret/.netrc"), filepath.Join(top, "secret/notes.txt")))
	inSecret := gate.PathIn("file", allowlist.MustDir(filepath.Join(top, "secret")))
	shop := gatetest.NewShop(gate.MustPolicy(gate.Allow("*"), gate.Deny("send").When(inSecret)))
	codeFor := func(name string) string {
		call := gate.Call{Name: "send", Decoded: map[string]any{"file": filepath.Join(top, name)}}
		return shop.Call(t.Context(), shop.Alice, call).Code
	}

	assert.Equal(t, sinksafe.CodeDenied, codeFor("secret/notes.txt"))
	for _, row := range defaultNames {
		for name := range strings.FieldsSeq(row.names) {
			assert.Equal(t, sinksafe.CodeDenied, codeFor("secret/"+name), name)
			assert.Empty(t, codeFor("open/"+name), name)
		}
	}
}
