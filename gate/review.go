package gate

import (
	"context"
	"fmt"
	"log/slog"
)

// A Reviewer has a say on each call that the rules let through. It can deny one or have it
// confirmed, and can allow nothing more. An error or a panic is a refusal. Package
// provenance has one.
type Reviewer func(context.Context, Request) (Verdict, error)

// Evidence is what a reviewer's verdict rests on. String tells the person who is asked, in whole
// sentences, what speaks against the call, and is empty if nothing does. LogValue holds no argument.
type Evidence interface {
	fmt.Stringer
	slog.LogValuer
}

// A Trace is told what each of a conversation's tools returned, as the model is given it. The
// arguments are as the model wrote them, so they may have a byte order mark or a code fence.
type Trace interface {
	AddResult(tool string, arguments []byte, output string)
}

// Traced returns the same conversation with a trace, for the gate to feed and a [Reviewer] to read.
// It replaces any earlier trace.
func (c Conversation) Traced(t Trace) Conversation {
	if c.c == nil {
		return c
	}
	return Conversation{&conversation{Identity: c.c.Identity, grant: c.c.grant, trace: t}}
}
