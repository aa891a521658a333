// Package replay tries a policy on the calls of an audit log. Start at [Run].
package replay

import (
	"context"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/audit"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/gateway"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/marker"
)

// A Call is one of the log, with what became of it and what would.
type Call struct {
	Line   int
	Record audit.Record
	Was    Effect
	Now    Verdict
	// Skipped says why the call cannot be judged, or is empty.
	Skipped string
}

// Run judges each call of a log by a config. Budgets follow the log's clock, and a call that is
// confirmed counts against them unless the log shows that a person was asked and did not approve.
func Run(ctx context.Context, config *gateway.Config, log io.Reader, logger *slog.Logger, use func(Call)) error {
	clock := newLogClock()
	judge, err := NewJudge(ctx, config, false, logger, gate.WithStore(clock))
	if err != nil {
		return err
	}
	defer judge.Close()
	replay := func(call Call) {
		clock.advanceTo(call.Record.Time)
		use(judge.replay(ctx, call))
	}

	// A call that was suspended has a second decision, after its answer. It is judged by that.
	unanswered := map[string][]Call{}
	err = audit.Read(log, func(line int, record audit.Record) {
		if record.Event != audit.EventDecision || record.Code == sinksafe.CodeWrongApprover {
			return
		}
		call := Call{Line: line, Record: record}
		key := record.Principal + "\x00" + record.Tool + "\x00" + string(record.Arguments)
		if record.Ruling == string(sinksafe.RulingSuspended) {
			unanswered[key] = append(unanswered[key], call)
			return
		}
		if isAnswer(record) {
			dropFirst(unanswered, key)
		}
		replay(call)
	})
	if err != nil {
		return gateway.AsMistake(err)
	}

	rest := slices.Concat(slices.Collect(maps.Values(unanswered))...)
	slices.SortFunc(rest, func(a, b Call) int { return a.Line - b.Line })
	for _, call := range rest {
		replay(call)
	}
	return nil
}

func dropFirst(queues map[string][]Call, key string) {
	if len(queues[key]) > 1 {
		queues[key] = queues[key][1:]
		return
	}
	delete(queues, key)
}

func isAnswer(record audit.Record) bool {
	return record.Approver != "" || record.Code == sinksafe.CodeNotApproved
}

func (j *Judge) replay(ctx context.Context, call Call) Call {
	record := call.Record
	call.Was = effectOf(record)
	call.Skipped = whySkipped(record)
	if call.Skipped != "" {
		return call
	}
	if j.screens && heldMarker(record) {
		call.Now = Verdict{Effect: Refuse, Reason: "its arguments hold the marker of a masked secret"}
		return call
	}
	wasDeclined := call.Was == Confirm && record.Ruling != string(sinksafe.RulingAllowed)
	who := gate.Identity{Principal: record.Principal, Roles: record.Roles, Conversation: record.Conversation}
	call.Now = j.Decide(ctx, who, gate.Call{Name: record.Tool, Arguments: record.Arguments}, !wasDeclined)
	return call
}

// heldMarker reports whether a call was refused for a redactor's marker. The judge cannot tell,
// since the log's own masking puts markers into arguments too.
func heldMarker(record audit.Record) bool {
	return record.Code == sinksafe.CodeSensitive && marker.First(string(record.Arguments)) != ""
}

func effectOf(record audit.Record) Effect {
	switch {
	case record.Ruling == string(sinksafe.RulingRefused) && record.Code != sinksafe.CodeNotApproved:
		return Refuse
	case record.Ruling == string(sinksafe.RulingSuspended) || isAnswer(record):
		return Confirm
	}
	return Allow
}

func whySkipped(record audit.Record) string {
	switch {
	case record.Arguments == nil:
		return "the log lacks its arguments"
	case strings.HasPrefix(record.Rule, "provenance:"):
		return "provenance decided, by results that the log lacks"
	case record.Rule == gateway.RuleUnavailable:
		return "its upstream was down"
	case record.Code == sinksafe.CodeUnavailable:
		return "it could not be checked at the time"
	}
	return ""
}
