package settings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARuleThatCanNeverApplyIsAnError(t *testing.T) {
	const start = "version: 1\nservers: [{name: fs, command: [x]}, {name: shop, command: [y]}]\n"
	rule := func(entry string) string { return start + "rules: [" + entry + "]" }
	for name, test := range map[string]struct{ file, says string }{
		"a glob with no server":     {rule(`{effect: deny, tools: ["write*"]}`), "as in fs__write*"},
		"a name with no server":     {rule(`{effect: allow, tools: echo}`), "as in fs__echo"},
		"one underscore":            {rule(`{effect: confirm, tools: ["fs_write*"]}`), "as in fs__write*"},
		"a typo in the server":      {rule(`{effect: deny, tools: ["fss__*"]}`), `no server "fss"; there is fs, shop`},
		"the server's letter case":  {rule(`{effect: deny, tools: [FS__write]}`), `no server "FS"`},
		"a requirement":             {rule(`{effect: allow, tools: [shp__refund], require: {path: cents, max: 5}}`), `no server "shp"`},
		"a budget":                  {start + `budgets: [{id: b, tools: ["refund*"], max: 5, window: 1h}]` + "\nrules: []", "fits no tool"},
		"a variable in a condition": {rule(`{effect: deny, tools: ["*"], when: {path: p, one_of: ["${HOME}/x"]}}`), "cannot use a variable"},

		"every tool":                 {rule(`{effect: deny, tools: ["*", "*delete*", "*__drop", "sh*", "fs_*"]}`), ""},
		"a tool that may come later": {rule(`{effect: deny, tools: [fs__purge, "shop__delete_*"]}`), ""},
		"a server that was removed":  {rule(`{effect: allow, tools: ["old__*"]}`), ""},
		"a variable as mere text":    {rule(`{effect: deny, tools: ["*"], when: {path: p, one_of: ["cat${IFS}x"]}}`), ""},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := parse(t, test.file)
			if test.says == "" {
				assert.NoError(t, err)
				return
			}
			assert.ErrorContains(t, err, "line 3: ")
			assert.ErrorContains(t, err, test.says)
		})
	}
}
