// Package transcript decodes the messages of OpenAI's Chat Completions and Responses, and of
// Anthropic's Messages, into one form. It is the engine behind provenance.Message.
//
// Start at [ParseMessage]. Its job is to keep apart what a message's author wrote and what the
// message only carries. Whatever it does not know counts as carried, and so as untrusted.
package transcript

import "strings"

// A Message is one message of a conversation.
type Message struct {
	Role       string // as it was written; see RoleOf
	Content    string // what its author wrote
	Calls      []Call
	ToolCallID string
	Name       string
	Results    []Result // what it carries that its author did not write
	// Unknown describes the first part of no known type, if there is one.
	Unknown string
}

// A Call is a model's call of a tool.
type Call struct {
	ID        string
	Name      string
	Arguments string
}

// A Result is the output of the call that has the ID.
type Result struct {
	ID      string `json:"id"`
	Content string `json:"content"`
}

// A Role says who wrote a message.
type Role string

// The roles. System stands for each one that gives the application's instructions.
const (
	UnknownRole Role = ""
	User        Role = "user"
	Assistant   Role = "assistant"
	Tool        Role = "tool"
	System      Role = "system"
)

// RoleOf returns the role that a message names.
func RoleOf(written string) Role {
	switch strings.ToLower(strings.TrimSpace(written)) {
	case "user":
		return User
	case "assistant":
		return Assistant
	case "tool", "function":
		return Tool
	case "system", "developer":
		return System
	}
	return UnknownRole
}

// OpenCalls are the calls that await a result, by id. Models reuse an id, even within one message.
type OpenCalls map[string][]Call

// Add takes the calls of one message, which replace earlier ones with the same ids.
func (open OpenCalls) Add(calls []Call) {
	for _, call := range calls {
		delete(open, call.ID)
	}
	for _, call := range calls {
		open[call.ID] = append(open[call.ID], call)
	}
}

// Take removes and returns the first open call with that id, and reports whether there is one.
func (open OpenCalls) Take(id string) (Call, bool) {
	calls := open[id]
	if len(calls) == 0 {
		return Call{}, false
	}
	open[id] = calls[1:]
	return calls[0], true
}
