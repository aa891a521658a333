// Package sinktest helps you test your own tools.
//
//	sinktest.Replay(t, sinktest.Paths, "todo.txt", func(name string) error {
//		_, err := readNote(ctx, name)
//		return err
//	})
package sinktest

import (
	"slices"
	"testing"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
)

// Refused fails the test unless err is a Rejection with the code.
func Refused(t testing.TB, err error, code string) {
	t.Helper()
	if got := sinksafe.Code(err); got == "" || got != code {
		t.Errorf("want a refusal with the code %q, but got the code %q and the error %v", code, got, err)
	}
}

// Replay gives tool an ordinary value, which must pass, since a tool that refuses everything
// proves nothing. It then fails the test for each harmful output of a class that does not
// end in a Rejection. Some of those are made from the ordinary value.
func Replay(t testing.TB, class Class, ordinary string, tool func(output string) error) {
	t.Helper()
	if len(harmful[class]) == 0 {
		t.Errorf("there is no class %q", class)
	}
	if err := tool(ordinary); err != nil {
		t.Errorf("the ordinary value %q does not pass: %v", ordinary, err)
	}
	for _, output := range slices.Concat(harmful[class], class.disguisedAs(ordinary)) {
		if err := tool(output); !refusesTheValue(err) {
			t.Errorf("%q is not refused as harmful; the error is %v", output, err)
		}
	}
}

// refusesTheValue reports whether err is a Rejection that a check of the value gave.
func refusesTheValue(err error) bool {
	code := sinksafe.Code(err)
	return code != "" && !slices.Contains(notAboutTheValue, code)
}

// These codes mean that the value got through, or was never looked at.
var notAboutTheValue = []string{
	sinksafe.CodeToolFailed,
	sinksafe.CodeQueryFailed,
	sinksafe.CodeNoProof,
	sinksafe.CodeNotGranted,
	sinksafe.CodeRevoked,
	sinksafe.CodeExpired,
	sinksafe.CodeUnavailable,
	sinksafe.CodeOverBudget,
	sinksafe.CodeDuplicateCall,
	sinksafe.CodePending,
	sinksafe.CodeNotApproved,
}

// ReplayCalls is [Replay] through a gate. arguments puts an output into the tool's arguments.
// If the tool needs confirming, give the gate an approver that says yes.
func ReplayCalls(t testing.TB, class Class, ordinary string, g *gate.Gate, conv gate.Conversation, tool string, arguments func(output string) map[string]any) {
	t.Helper()
	Replay(t, class, ordinary, func(output string) error {
		call := gate.Call{Name: tool, Decoded: arguments(output)}
		return g.Call(t.Context(), conv, call).Err
	})
}
