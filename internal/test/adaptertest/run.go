package adaptertest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/schema"
)

// A Builder makes an agent from nothing but a gate, as a process does when it starts.
type Builder func(t *testing.T, g *gate.Gate) Agent

// Run holds an adapter to every case.
func Run(t *testing.T, build Builder) {
	for _, c := range allCases() {
		t.Run(c.name, func(t *testing.T) { c.run(t, build) })
	}
	for _, check := range []struct {
		name string
		run  func(*testing.T, Builder)
	}{
		{"the model is offered the conversation's tools, intact", checkOffer},
		{"a conversation without tools is offered none", checkNoTools},
		{"a missing conversation fails closed", checkMissingConversation},
		{"the loop is bounded", checkBound},
		{"an approval works once", checkReplay},
		{"a mistaken resumption loses nothing", checkMistakenResumption},
		{"the trace has each result that the model gets", checkTrace},
		{"many conversations at once", checkConcurrent},
	} {
		t.Run(check.name, func(t *testing.T) { check.run(t, build) })
	}
}

func (c testCase) run(t *testing.T, build Builder) {
	policy := Policy
	if c.drops {
		policy = policy.DroppingRefused()
	}
	shop := NewShop()
	script := &Script{Turns: c.turns}
	ctx := script.In(t.Context())
	g := shop.Gate(policy, c.options...)
	outcome := build(t, g).Start(ctx, shop.Begin(g, "alice"))

	var tokens []string
	for _, p := range c.pauses {
		require.NoError(t, outcome.Err)
		require.Equal(t, p.waits, describe(outcome.Waiting))
		assert.Equal(t, p.runs, shop.Runs())

		pendings, err := g.Waiting(ctx)
		require.NoError(t, err)
		assert.Len(t, pendings, len(p.waits))
		for _, pending := range pendings {
			assert.NotContains(t, outcome.Printed, pending.Token)
			tokens = append(tokens, pending.Token)
		}

		answers := map[string]gate.Answer{}
		for i, answer := range p.answers {
			answers[outcome.Waiting[i].ID] = answer
		}
		replica := shop.Gate(policy, c.options...)
		outcome = build(t, replica).Resume(ctx, shop.Begin(replica, "alice"), outcome.Stored, answers)
	}

	require.NoError(t, outcome.Err)
	assert.Equal(t, "done", outcome.Text)
	assert.Equal(t, c.runs, shop.Runs())
	assert.Len(t, script.Requests(), len(c.turns)+1, "the model is asked once for each turn")
	c.checkHistory(t, script.Last())
	for _, token := range tokens {
		for _, request := range script.Requests() {
			assert.NotContains(t, request.Whole, token)
		}
	}
}

func describe(waiting []Waiting) []string {
	var described []string
	for _, w := range waiting {
		described = append(described, w.Question.Tool+" "+w.Code)
	}
	return described
}

// checkHistory checks that the model finds each call with its result, and as it wrote it unless a
// provider would refuse that.
func (c testCase) checkHistory(t *testing.T, last Request) {
	var made []Call
	for _, turn := range c.turns {
		made = append(made, turn.Calls...)
	}
	require.Len(t, last.Calls, len(made))
	require.Len(t, last.Results, len(c.told))
	for i, result := range last.Results {
		assert.Equal(t, cmp.Or(c.history[made[i].ID], made[i].Arguments), last.Calls[i].Arguments)
		assert.Equal(t, last.Calls[i].ID, result.ID)
		assert.Contains(t, result.Content, c.told[i])
		assert.NotContains(t, result.Content, "/srv/secret")
	}
}

func checkOffer(t *testing.T, build Builder) {
	shop := NewShop()
	g := shop.Gate(Policy)
	withoutLook := g.Begin(gate.Identity{Principal: "alice"}, capability.New(gate.Permits(shop.Tools[1:]...)...))
	script := Calling(Of("a", "send", 1))
	ctx := script.In(t.Context())
	agent := build(t, g)

	outcome := agent.Start(ctx, withoutLook)
	require.Len(t, outcome.Waiting, 1)
	first := script.Last()
	assert.Equal(t, []string{"awkward", "broken", "cancel", "leak", "refund", "send"}, slices.Sorted(maps.Keys(first.Schemas)))
	AssertOffered(t, g.Tools(withoutLook), first)

	require.NoError(t, g.Reload(gate.MustPolicy(gate.Confirm("send")), nil))
	outcome = agent.Resume(ctx, withoutLook, outcome.Stored, approving(outcome))
	require.NoError(t, outcome.Err)
	assert.Equal(t, []string{"send"}, slices.Sorted(maps.Keys(script.Last().Schemas)))
}

// AssertOffered checks that a request has just these tools, with every number of their schemas exact.
func AssertOffered(t *testing.T, tools []gate.Tool, request Request) {
	t.Helper()
	assert.Len(t, request.Schemas, len(tools))
	for _, tool := range tools {
		exported, err := tool.Export(schema.NonStrict)
		require.NoError(t, err)
		assert.Equal(t, canonical(t, string(exported)), canonical(t, request.Schemas[tool.Name()]))
		assert.Equal(t, tool.Description(), request.Descriptions[tool.Name()])
	}
}

func canonical(t *testing.T, document string) string {
	t.Helper()
	options := data.Options{MaxDepth: data.Deepest}
	tree, err := options.ParseJSON([]byte(document))
	require.NoError(t, err)
	return string(tree.Canonical())
}

func approving(outcome Outcome) map[string]gate.Answer {
	answers := map[string]gate.Answer{}
	for _, w := range outcome.Waiting {
		answers[w.ID] = yes
	}
	return answers
}

func checkNoTools(t *testing.T, build Builder) {
	shop := NewShop()
	g := shop.Gate(Policy)
	script := Calling(Of("a", "look", 1))

	outcome := build(t, g).Start(script.In(t.Context()), g.Begin(gate.Identity{Principal: "alice"}, capability.New()))

	require.NoError(t, outcome.Err)
	assert.Empty(t, script.Last().Schemas)
	require.Len(t, script.Last().Results, 1)
	assert.Contains(t, script.Last().Results[0].Content, "is not available")
	assert.Empty(t, shop.Runs())
}

func checkMissingConversation(t *testing.T, build Builder) {
	shop := NewShop()
	g := shop.Gate(Policy)
	script := Calling(Of("a", "look", 1))
	for _, conv := range []gate.Conversation{{}, shop.Begin(g, "")} {
		outcome := build(t, g).Start(script.In(t.Context()), conv)
		assert.ErrorContains(t, outcome.Err, "there is no conversation")
	}
	assert.Empty(t, script.Requests())
}

func checkBound(t *testing.T, build Builder) {
	const endless = 100
	shop := NewShop()
	g := shop.Gate(Policy)
	script := &Script{Turns: slices.Repeat(turns(Of("", "look", 1)), endless)}

	outcome := build(t, g).Start(script.In(t.Context()), shop.Begin(g, "alice"))

	assert.Error(t, outcome.Err)
	assert.NotEmpty(t, shop.Runs())
	assert.LessOrEqual(t, len(shop.Runs()), 20)
}

func checkReplay(t *testing.T, build Builder) {
	shop := NewShop()
	g := shop.Gate(Policy)
	script := Calling(Of("", "send", 1))
	ctx := script.In(t.Context())
	agent := build(t, g)
	suspended := agent.Start(ctx, shop.Begin(g, "alice"))

	for _, told := range []string{"alice send 1", "has been used"} {
		outcome := agent.Resume(ctx, shop.Begin(g, "alice"), suspended.Stored, approving(suspended))
		require.NoError(t, outcome.Err)
		assert.Contains(t, script.Last().Results[0].Content, told)
	}
	assert.Equal(t, []string{"alice send 1"}, shop.Runs())
}

func checkMistakenResumption(t *testing.T, build Builder) {
	shop := NewShop()
	g := shop.Gate(Policy)
	script := Calling(Of("a", "send", 1))
	ctx := script.In(t.Context())
	agent := build(t, g)
	suspended := agent.Start(ctx, shop.Begin(g, "alice"))
	answers := approving(suspended)
	ended, cancel := context.WithCancel(ctx)
	cancel()

	assert.ErrorContains(t, agent.Resume(ctx, shop.Begin(g, "bob"), suspended.Stored, answers).Err, "another principal's")
	assert.ErrorContains(t, agent.Resume(ctx, gate.Conversation{}, suspended.Stored, answers).Err, "there is no conversation")
	assert.Error(t, agent.Resume(ended, shop.Begin(g, "alice"), suspended.Stored, answers).Err)
	assert.Len(t, script.Requests(), 1)
	assert.Empty(t, shop.Runs())

	assert.Equal(t, "done", agent.Resume(ctx, shop.Begin(g, "alice"), suspended.Stored, answers).Text)
	assert.Equal(t, []string{"alice send 1"}, shop.Runs())
}

// outputs is a trace that keeps only those.
type outputs []string

func (o *outputs) AddResult(_ string, _ []byte, output string) { *o = append(*o, output) }

func checkTrace(t *testing.T, build Builder) {
	shop := NewShop()
	g := shop.Gate(Policy)
	var traced outputs
	conv := shop.Begin(g, "alice").Traced(&traced)
	script := &Script{Turns: slices.Concat(turns(Of("a", "look", 1)), turns(Of("b", "send", 2)))}
	ctx := script.In(t.Context())
	agent := build(t, g)

	suspended := agent.Start(ctx, conv)
	require.NoError(t, agent.Resume(ctx, conv, suspended.Stored, approving(suspended)).Err)

	assert.Equal(t, outputs{"alice look 1", "alice send 2"}, traced)
}

// checkConcurrent has one agent serve users with different grants, whose calls have the same ids.
func checkConcurrent(t *testing.T, build Builder) {
	const users = 24
	shop := NewShop()
	g := shop.Gate(Policy)
	agent := build(t, g)

	var wg sync.WaitGroup
	for i := range users {
		wg.Go(func() {
			user := fmt.Sprint("user", i)
			conv := g.Begin(gate.Identity{Principal: user}, capability.New(gate.Permits(shop.Tools[:3+i%2]...)...))
			script := &Script{Turns: slices.Concat(turns(Of("a", "look", 1), Of("b", "refund", 2)), turns(Of("c", "send", 3)))}
			ctx := script.In(t.Context())

			suspended := agent.Start(ctx, conv)
			outcome := agent.Resume(ctx, conv, suspended.Stored, approving(suspended))

			assert.NoError(t, outcome.Err)
			assert.Len(t, script.Last().Schemas, 3+i%2)
			var told []string
			for _, result := range script.Last().Results {
				told = append(told, strings.TrimPrefix(result.Content, user))
			}
			assert.Equal(t, []string{" look 1", " refund 2", " send 3"}, told)
		})
	}
	wg.Wait()
	assert.Len(t, shop.Runs(), 3*users)
}
