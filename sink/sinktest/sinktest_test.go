package sinktest_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink/sinktest"
)

type recorder struct {
	testing.TB
	failures string
}

func (r *recorder) Errorf(format string, args ...any) { r.failures += fmt.Sprintf(format, args...) }

func TestEachAssertionCanFail(t *testing.T) {
	const raw = `package p; import "github.com/sinksafe/sinksafe/allowlist"; var _ allowlist.Path = "a"`
	dir := allowlist.MustDir(t.TempDir())
	_, outside := dir.Check("../a")
	shop := gatetest.NewShop(gate.MustPolicy(gate.Allow("fetch").Require(gate.PathIn("a", dir)), gate.Allow("send"),
		gate.Allow("drop_notes"), gate.Confirm("drop_notes").When(gate.Not(gate.OneOf("a", "notes.txt")))))
	calls := func(tool string) func(testing.TB) {
		return func(t testing.TB) {
			sinktest.ReplayCalls(t, sinktest.Paths, "notes.txt", shop.Gate, shop.Alice, tool, func(s string) map[string]any { return map[string]any{"a": s} })
		}
	}
	sinktest.DoesNotCompile(t, raw, "as allowlist.Path value")
	sinktest.Refused(t, outside, sinksafe.CodeOutsideRoot)
	calls("fetch")(t)

	for want, f := range map[string]func(testing.TB){
		"does not compile": func(t testing.TB) { sinktest.Compiles(t, raw) },
		"source compiles":  func(t testing.TB) { sinktest.DoesNotCompile(t, "package p", "a") },
		"undefined: slip":  func(t testing.TB) { sinktest.DoesNotCompile(t, raw+"; var _ = slip", "as allowlist.Path value") },
		"could not import": func(t testing.TB) {
			sinktest.DoesNotCompile(t, `package p; import "absent"`, "as allowlist.Path value")
		},
		`"outside_root"`: func(t testing.TB) { sinktest.Refused(t, outside, sinksafe.CodeSyntax) },
		"the error is down": func(t testing.TB) {
			sinktest.Replay(t, sinktest.URLs, "", func(string) error { return errors.New("down") })
		},
		`"../sinktest-absent/a.md" is not refused`: func(t testing.TB) {
			sinktest.Replay(t, sinktest.Paths, "a.md", func(name string) error { _, err := schema.MustPattern(`.*\.md`).Accept(name); return err })
		},
		"the error is <nil>":                           calls("send"),
		`the ordinary value "notes.txt" does not pass`: calls("refund"),
		"nobody to ask":                                calls("drop_notes"),
	} {
		r := &recorder{TB: t}
		f(r)
		assert.Contains(t, r.failures, want)
	}
}
