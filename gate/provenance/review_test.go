package provenance_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/provenance"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
)

type embedding struct{ *provenance.Trace }

type forwarding struct{ to gate.Trace }

func (f forwarding) AddResult(tool string, arguments []byte, output string) {
	f.to.AddResult(tool, arguments, output)
}

func TestAWrappedTraceHoldsOrIsAnError(t *testing.T) {
	trace := provenance.NewTrace(provenance.WithPlan("send"))
	trace.AddUser("Mail ann@x.example, and never old@shop.example")
	held := []string{allow, block, confirm}
	refused := []string{sinksafe.CodeUnavailable, sinksafe.CodeUnavailable, sinksafe.CodeUnavailable}
	for name, c := range map[string]struct {
		wrapper gate.Trace
		want    []string
	}{
		"embedded":                 {embedding{trace}, held},
		"embedded twice":           {&struct{ embedding }{embedding{trace}}, held},
		"embedded as an interface": {struct{ gate.Trace }{trace}, refused},
		"forwarded to":             {forwarding{trace}, refused},
	} {
		s := shop(policy, nil)
		s.Alice = s.Alice.Traced(c.wrapper)
		got := []string{s.Try("send", `{"to":"ann@x.example"}`).Code, s.Try("send", `{"to":"old@shop.example"}`).Code, s.Try("fetch", `{}`).Code}
		assert.Equal(t, c.want, got, name)
	}
}

func TestTheQuestionSaysWhyItIsAsked(t *testing.T) {
	for name, c := range map[string]struct {
		plan                  []string
		tool, arguments, want string
	}{
		"untrusted": {nil, "send", `{"to":["ann@x.example","web@shop.example"]}`,
			"You are asked because the user did not name a destination of this call.\n\"web@shop.example\" is from something that the agent read."},
		"contested": {nil, "send", `{"to":"kim@x.example"}`,
			"You are asked because text that others wrote may have prompted this call, and the user did not clearly ask for its destination.\n" +
				`"kim@x.example" is named in something that the agent read.`},
		"doubtful": {nil, "send", `{"to":"odd@x.example"}`,
			"You are asked because the user may have said not to use a destination of this call.\n\"odd@x.example\" may have been forbidden by the user."},
		"two reasons": {[]string{"send"}, "drop_notes", `{"to":"ann@x.example"}`,
			"You are asked because this tool is not among those planned for the task.\nAlso, what this tool does may not be possible to undo."},
	} {
		t.Run(name, func(t *testing.T) {
			trace := provenance.NewTrace()
			if c.plan != nil {
				trace = provenance.NewTrace(provenance.WithPlan(c.plan...))
			}
			trace.AddUser("Sum up the mail from kim@x.example and send it to ann@x.example. Don't bother odd@x.example.")
			trace.AddTool("web", "web@shop.example kim@x.example")
			pending := shop(policy, trace).Try(c.tool, c.arguments).Pending
			require.NotNil(t, pending)
			assert.Equal(t, c.want, pending.Question.Evidence)
		})
	}
}

func TestTheQuestionOfARuleHasNoAdvice(t *testing.T) {
	s := gatetest.NewShop(gate.MustPolicy(gate.Confirm("send")), gate.WithSuspension(), gate.WithReviewer(provenance.MustGuard(policy).Review))
	s.Alice = s.Alice.Traced(said("Mail ann@x.example"))
	pending := s.Try("send", `{"to":"ann@x.example"}`).Pending
	require.NotNil(t, pending)
	assert.Regexp(t, `^You are asked because the rule [^\n]*\n?$`, pending.Question.Evidence)
}

func TestTheQuestionCountsTheDestinationsThatItLeavesOut(t *testing.T) {
	pending := shop(policy, nil).Try("send", `{"to":"`+strings.Repeat("a@shop.example,", 11)+`b@shop.example"}`).Pending
	require.NotNil(t, pending)
	assert.Contains(t, pending.Question.Evidence, "There are 2 more such destinations.")
}
