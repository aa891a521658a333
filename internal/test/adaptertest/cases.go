package adaptertest

import (
	"slices"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/screen"
)

// A testCase is one conversation of Alice's, which ends with the model's "done".
type testCase struct {
	name    string
	drops   bool // the policy is DroppingRefused
	options []gate.Option
	turns   []Turn
	pauses  []pause
	runs    []string
	told    []string // a part of each result, in order
	// history has the arguments that the model finds in place of its own, by the id of the call.
	history map[string]string
}

// A pause is one suspension, and what is said to it from another process.
type pause struct {
	waits   []string // "tool code", in order
	runs    []string // until then
	answers map[int]gate.Answer
}

const (
	heldBack  = "another of the same turn was refused"
	sendAgain = "send it again if it still applies"
	beyond53  = 1<<53 + 1 // the first integer that a float64 lacks
)

var (
	yes  = gate.Answer{Approved: true}
	lead = gate.Identity{Principal: "bob", Roles: []string{"lead"}}
)

func turns(calls ...Call) []Turn { return Calling(calls...).Turns }

func allCases() []testCase { return slices.Concat(plainCases, finishCases(), suspendedCases) }

var plainCases = []testCase{
	{name: "no call"},
	{
		name:  "allowed",
		turns: turns(Of("a", "refund", 1)),
		runs:  []string{"alice refund 1"},
		told:  []string{"alice refund 1"},
	},
	{
		name:  "several calls run in order",
		turns: turns(Of("a", "refund", 3), Of("b", "look", 2), Of("c", "refund", 1)),
		runs:  []string{"alice refund 3", "alice look 2", "alice refund 1"},
		told:  []string{"alice refund 3", "alice look 2", "alice refund 1"},
	},
	{
		name:  "refused, and then put right",
		turns: slices.Concat(turns(Of("a", "refund", 101)), turns(Of("b", "refund", 100))),
		runs:  []string{"alice refund 100"},
		told:  []string{"no rule allows", "alice refund 100"},
	},
	{
		name:  "a mixed turn runs nothing",
		turns: turns(Of("a", "refund", 1), Of("b", "refund", 101), Of("c", "look", 1)),
		told:  []string{heldBack, "no rule allows", heldBack},
	},
	{
		name:  "a mixed turn under a policy that drops",
		drops: true,
		turns: turns(Of("a", "refund", 101), Of("b", "refund", 1)),
		runs:  []string{"alice refund 1"},
		told:  []string{"no rule allows", "alice refund 1"},
	},
	{
		name:  "a refusal leaves nothing of its turn waiting",
		turns: turns(Of("a", "send", 1), Of("b", "refund", 101)),
		told:  []string{heldBack, "no rule allows"},
	},
	{
		name:  "an unknown tool",
		turns: turns(Of("a", "look", 1), Of("b", "nonesuch", 1)),
		told:  []string{heldBack, "is not available"},
	},
	{
		name:  "a tool that is not offered",
		turns: turns(Of("a", "wipe", 1)),
		told:  []string{"is not available"},
	},
	{
		name:    "bad arguments",
		turns:   turns(Call{"a", "look", `{"id":"one"}`}, Call{"b", "look", `{"id":1,"more":2}`}, Call{"c", "look", `[1]`}),
		told:    []string{"id", "more", "object"},
		history: map[string]string{"c": "{}"},
	},
	{
		name:    "arguments that are no JSON",
		turns:   turns(Of("a", "look", 1), Call{"b", "look", `{"id":1`}),
		told:    []string{heldBack, "cut"},
		history: map[string]string{"b": "{}"},
	},
	{
		name:    "no arguments, and a tool that fails",
		turns:   turns(Call{"a", "broken", ""}, Of("b", "look", 1)),
		runs:    []string{"alice look 1"},
		told:    []string{"the tool failed", "alice look 1"},
		history: map[string]string{"a": "{}"},
	},
	{
		name:  "a large integer",
		turns: turns(Of("a", "look", beyond53)),
		runs:  []string{"alice look 9007199254740993"},
		told:  []string{"alice look 9007199254740993"},
	},
	{
		name:  "calls without ids",
		turns: slices.Concat(turns(Of("", "look", 1), Of("", "look", 2), Of("", "look", 1)), turns(Of("", "look", 1))),
		runs:  []string{"alice look 1", "alice look 2", "alice look 1", "alice look 1"},
		told:  []string{"alice look 1", "alice look 2", "alice look 1", "alice look 1"},
	},
	{
		name:  "calls with one id",
		turns: slices.Concat(turns(Of("a", "look", 1), Of("a", "look", 2)), turns(Of("a", "look", 3))),
		runs:  []string{"alice look 1", "alice look 2", "alice look 3"},
		told:  []string{"alice look 1", "alice look 2", "alice look 3"},
	},
	{
		name:  "the very same call twice in a turn",
		drops: true,
		turns: turns(Of("a", "refund", 1), Of("a", "refund", 1)),
		runs:  []string{"alice refund 1"},
		told:  []string{"alice refund 1", "has run already"},
	},
	{
		name:    "the redactor screens a result",
		options: []gate.Option{gate.WithRedactor(screen.MustRedactor(screen.WithDetector(screen.Emails, screen.Mask)))},
		turns:   turns(Call{"a", "leak", "{}"}),
		told:    []string{"write to [REDACTED"},
	},
	{
		name:    "monitor mode",
		options: []gate.Option{gate.WithUnsafeMonitorMode()},
		turns:   turns(Of("a", "refund", 101), Of("b", "send", 1)),
		runs:    []string{"alice refund 101", "alice send 1"},
		told:    []string{"alice refund 101", "alice send 1"},
	},
}

// finishCases have calls whose JSON is whole, so only the finish reason tells them apart.
func finishCases() []testCase {
	calls := []Call{Of("a", "look", 1), Of("b", "look", 2)}
	var cases []testCase
	for _, reason := range []string{
		"length", "max_tokens", "MAX_TOKENS", "max_output_tokens", "model_length", "model_context_window_exceeded",
		"incomplete", "content_filter", "SAFETY", "blocked", "refusal", "error", "unknown", "a word of next year",
	} {
		cut := testCase{name: "cut short by " + reason, turns: []Turn{{Calls: calls, Finish: reason}}, told: []string{"cut short", "cut short"}}
		cases = append(cases, cut)
	}
	ran := []string{"alice look 1", "alice look 2"}
	for _, reason := range []string{"", "stop", "STOP", "tool_use", "TOOL_CALL", "end_turn", "completed"} {
		cases = append(cases, testCase{name: "finished by " + reason, turns: []Turn{{Calls: calls, Finish: reason}}, runs: ran, told: ran})
	}
	return cases
}

var suspendedCases = []testCase{
	{
		name:   "suspended and resumed",
		turns:  turns(Of("a", "send", beyond53)),
		pauses: []pause{{waits: []string{"send pending"}, answers: map[int]gate.Answer{0: yes}}},
		runs:   []string{"alice send 9007199254740993"},
		told:   []string{"alice send 9007199254740993"},
	},
	{
		name:   "a no with its reason",
		turns:  turns(Of("a", "send", 1)),
		pauses: []pause{{waits: []string{"send pending"}, answers: map[int]gate.Answer{0: {Reason: "Wait until Monday."}}}},
		told:   []string{"Wait until Monday."},
	},
	{
		name:  "resumed with no answer",
		turns: turns(Of("a", "send", 1)),
		pauses: []pause{
			{waits: []string{"send pending"}},
			{waits: []string{"send pending"}, answers: map[int]gate.Answer{0: yes}},
		},
		runs: []string{"alice send 1"},
		told: []string{"alice send 1"},
	},
	{
		name:  "several answered together",
		turns: turns(Of("a", "send", 1), Of("b", "send", 2), Of("c", "send", 3)),
		pauses: []pause{{
			waits:   []string{"send pending", "send pending", "send pending"},
			answers: map[int]gate.Answer{0: yes, 1: {}, 2: yes},
		}},
		runs: []string{"alice send 1", "alice send 3"},
		told: []string{"alice send 1", "said no", "alice send 3"},
	},
	oneAtATime("several answered one at a time", "a", "b", "c"),
	oneAtATime("several without ids answered one at a time", "", "", ""),
	oneAtATime("several with one id answered one at a time", "a", "a", "a"),
	{
		name:   "the other calls of a suspended turn are sent again",
		turns:  slices.Concat(turns(Of("a", "refund", 1), Of("b", "send", 2), Of("c", "look", 3)), turns(Of("a", "refund", 1))),
		pauses: []pause{{waits: []string{"send pending"}, answers: map[int]gate.Answer{0: yes}}},
		runs:   []string{"alice send 2", "alice refund 1"},
		told:   []string{sendAgain, "alice send 2", sendAgain, "alice refund 1"},
	},
	{
		name:  "the other calls of a suspended turn run once under a policy that drops",
		drops: true,
		turns: turns(Of("", "refund", 1), Of("", "send", 2), Of("", "look", 3)),
		pauses: []pause{
			{waits: []string{"send pending"}, runs: []string{"alice refund 1", "alice look 3"}},
			{waits: []string{"send pending"}, runs: []string{"alice refund 1", "alice look 3"}, answers: map[int]gate.Answer{0: yes}},
		},
		runs: []string{"alice refund 1", "alice look 3", "alice send 2"},
		told: []string{"alice refund 1", "alice send 2", "alice look 3"},
	},
	{
		name:  "suspended again in the next turn, under the same id",
		turns: slices.Concat(turns(Of("a", "look", 1)), turns(Of("a", "send", 1)), turns(Of("a", "send", 2))),
		pauses: []pause{
			{waits: []string{"send pending"}, runs: []string{"alice look 1"}, answers: map[int]gate.Answer{0: yes}},
			{waits: []string{"send pending"}, runs: []string{"alice look 1", "alice send 1"}, answers: map[int]gate.Answer{0: {}}},
		},
		runs: []string{"alice look 1", "alice send 1"},
		told: []string{"alice look 1", "alice send 1", "said no"},
	},
	{
		name:  "wrong approvers, and then a right one",
		turns: turns(Of("a", "cancel", 1)),
		pauses: []pause{
			{waits: []string{"cancel pending"}, answers: map[int]gate.Answer{0: yes}},
			{waits: []string{"cancel wrong_approver"}, answers: map[int]gate.Answer{0: {Approved: true, By: gate.Identity{Principal: "alice", Roles: lead.Roles}}}},
			{waits: []string{"cancel wrong_approver"}, answers: map[int]gate.Answer{0: {Approved: true, By: lead}}},
		},
		runs: []string{"alice cancel 1"},
		told: []string{"alice cancel 1"},
	},
}

// oneAtATime has three calls wait, and answers the last, the first and the second.
func oneAtATime(name, first, second, third string) testCase {
	return testCase{
		name:  name,
		turns: turns(Of(first, "send", 1), Of(second, "send", 2), Of(third, "send", 3)),
		pauses: []pause{
			{waits: []string{"send pending", "send pending", "send pending"}, answers: map[int]gate.Answer{2: yes}},
			{waits: []string{"send pending", "send pending"}, runs: []string{"alice send 3"}, answers: map[int]gate.Answer{0: {}}},
			{waits: []string{"send pending"}, runs: []string{"alice send 3"}, answers: map[int]gate.Answer{0: yes}},
		},
		runs: []string{"alice send 3", "alice send 2"},
		told: []string{"said no", "alice send 2", "alice send 3"},
	}
}
