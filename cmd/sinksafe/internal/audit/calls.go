package audit

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
)

// maxArgumentBytes bounds a record. Larger arguments are left out, since a part of them is no JSON.
const maxArgumentBytes = 64 << 10

// A Call is what the log needs of a call and the gate's events lack.
type Call struct {
	Roles     []string
	Arguments []byte
	// Masker screens the arguments. If it is nil, they are left out.
	Masker gate.Redactor
}

type tracked struct {
	Call
	request string
	cancel  context.CancelFunc
}

type trackedKey struct{}

// Track returns the context in which to give a call to the gate. It ends if the decision on the
// call cannot be written, and a sink starts nothing in a context that has ended.
func Track(ctx context.Context, call Call) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	return context.WithValue(ctx, trackedKey{}, &tracked{call, rand.Text(), cancel}), cancel
}

// Observe writes a record of each decision and outcome of a gate.
func (l *Log) Observe(ctx context.Context, event sinksafe.Event) {
	call, isTracked := ctx.Value(trackedKey{}).(*tracked)
	if !isTracked {
		call = &tracked{cancel: func() {}}
	}
	switch event := event.(type) {
	case sinksafe.Decision:
		if err := l.write(call.decision(event)); err != nil {
			call.cancel()
		}
	case sinksafe.Outcome:
		record := call.record(EventOutcome, event.GatedCall)
		record.Outcome = string(event.Ending)
		record.Code = event.Code
		l.Note(record)
	}
}

func (t *tracked) record(event string, call sinksafe.GatedCall) Record {
	return Record{Event: event, Request: t.request, Principal: call.Principal, Conversation: call.Conversation, Tool: call.Tool, Rule: call.Rule}
}

func (t *tracked) decision(event sinksafe.Decision) Record {
	record := t.record(EventDecision, event.GatedCall)
	record.Roles = t.Roles
	record.Ruling = string(event.Ruling)
	record.Code = event.Code
	record.Approver = event.Approver
	record.Arguments, record.IsMasked = t.maskedArguments()
	if event.StoreErr != nil {
		record.Detail = event.StoreErr.Error()
	}
	return record
}

// maskedArguments returns nil for arguments that are too large, or that the masker refuses.
func (c Call) maskedArguments() (arguments json.RawMessage, isMasked bool) {
	if c.Masker == nil || len(c.Arguments) > maxArgumentBytes {
		return nil, false
	}
	if len(c.Arguments) == 0 {
		return json.RawMessage("{}"), false
	}
	masked, err := c.Masker.RedactJSON(c.Arguments)
	if err != nil {
		return nil, false
	}
	return masked, !bytes.Equal(masked, c.Arguments)
}
