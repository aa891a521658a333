// Package audit writes the gateway's audit log as JSON lines, and reads it back. Start at [Log.Observe].
package audit

import (
	"encoding/json"
	"time"
)

// The values of [Record.Event].
const (
	EventDecision = "decision" // whether a call may run, written before it does
	EventOutcome  = "outcome"  // how it has ended
	EventReload   = "reload"
	EventScreened = "screened" // a rule of the screen has matched a result
)

// A Record is one line of the log. docs/gateway.md describes its keys.
type Record struct {
	Time  time.Time `json:"time"`
	Event string    `json:"event"`

	Request      string   `json:"request,omitempty"` // the same in the records of one call
	Principal    string   `json:"principal,omitempty"`
	Roles        []string `json:"roles,omitempty"`
	Conversation string   `json:"conversation,omitempty"`
	Tool         string   `json:"tool,omitempty"`

	Arguments json.RawMessage `json:"arguments,omitempty"`
	IsMasked  bool            `json:"masked,omitempty"` // the arguments are not all as they were sent

	Ruling   string `json:"ruling,omitempty"`
	Rule     string `json:"rule,omitempty"`
	Code     string `json:"code,omitempty"`
	Approver string `json:"approver,omitempty"`
	Outcome  string `json:"outcome,omitempty"`
	Detail   string `json:"detail,omitempty"`
}
