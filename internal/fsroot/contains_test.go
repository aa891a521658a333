package fsroot

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/match"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func TestContains(t *testing.T) {
	top := testenv.Tree(t, map[string]string{
		"site/a.txt": "", "site/out": "-> ../other", "other/a.txt": "", "other/in": "-> ../site", "other/dangling": "-> ../site/new",
	})
	root := must.Get(NewRoot(top+"/site", Globs{}))
	for _, row := range []struct {
		name, given string
		want        match.Result
	}{
		{"relative", "a.txt", match.Yes},
		{"absolute", top + "/site/new/a.txt", match.Yes},
		{"outside", top + "/other/a.txt", match.No},
		{"outside and missing", top + "/other/new/a.txt", match.No},
		{"out by an absolute name's symlink", top + "/site/out/a.txt", match.No},
		{"out by a relative name's symlink", "out/a.txt", match.InDoubt},
		{"denied", ".env", match.InDoubt},
		{"out by two dots", "../other/a.txt", match.InDoubt},
		{"in by two dots", top + "/other/../site/a.txt", match.InDoubt},
		{"in by a symlink", top + "/other/in/new.txt", match.InDoubt},
		{"in by a dangling symlink", top + "/other/dangling", match.InDoubt},
		{"the home directory", "~/a.txt", match.InDoubt},
	} {
		t.Run(row.name, func(t *testing.T) {
			assert.Equal(t, row.want, root.Contains(row.given))
			assert.Equal(t, match.InDoubt, (*Root)(nil).Contains(row.given))
		})
	}
}
