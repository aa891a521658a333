package gate

import (
	"cmp"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/marker"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A parsedCall is a call after its one decoding. The rules, the person who is asked and the tool
// all get these same arguments. Nothing changes it.
type parsedCall struct {
	Call // with its JSON in Arguments, even if it came as Decoded
	conv Conversation

	// tool is nil if the conversation is not offered it. The arguments are then left unread.
	tool *Tool
	// args is zero unless they have passed the tool's schema.
	args arguments
	// fault is the refusal of the arguments, or nil.
	fault error
}

// parse is the first stage. It reads the arguments only of a tool that the conversation is
// offered, since a refusal of them would give another tool's schema away.
func (g *Gate) parse(policy *index, conv Conversation, call Call) *parsedCall {
	tool := g.byName[call.Name]
	if tool == nil || !g.offers(policy, conv, tool) {
		return &parsedCall{Call: call, conv: conv}
	}
	return g.parseAs(tool, conv, call)
}

// parseAs reads a call's arguments by a tool's schema.
func (g *Gate) parseAs(tool *Tool, conv Conversation, call Call) *parsedCall {
	parsed := &parsedCall{Call: call, conv: conv, tool: tool}

	// Decoding runs the application's code, such as a field's UnmarshalText.
	err := contain.Do(func() { *parsed = g.withArguments(*parsed) })
	if err != nil {
		parsed.fault = unavailable("a check", err)
	}
	return parsed
}

// withArguments returns the call with its arguments decoded, or with their fault.
func (g *Gate) withArguments(call parsedCall) parsedCall {
	document, err := call.argumentsAsJSON()
	if err != nil {
		call.fault = err
		return call
	}
	call.Arguments = document
	call.Decoded = nil

	call.args, call.fault = call.tool.parse(document)
	if call.fault == nil && g.redactor != nil && !call.tool.takesMarkers {
		call.fault = checkNoMarker(call.args.tree)
	}
	return call
}

// binding identifies the principal, the tool and the arguments. An approval is bound to it.
func (c *parsedCall) binding() string {
	return digest(c.conv.c.Principal, c.Name, string(c.args.tree.Canonical()))
}

// checkNoMarker refuses arguments that hold a redactor's marker. The model has read it in
// place of a secret, and a tool that saved it would destroy that secret. It does not ask
// where the model read it, since that may have been on another replica, or weeks ago.
func checkNoMarker(v *data.Value) error {
	found := cmp.Or(marker.First(v.Key), marker.First(v.Text))
	if found != "" {
		return refuse.New(sinksafe.CodeSensitive, "the call did not run, because %s only stands for a value that you were not shown, and saving it would destroy that value; "+
			"change only the parts that hold no such marker, or ask the user to make the change; to merely mention it, write the word redacted", found)
	}
	for i := range v.Items {
		if err := checkNoMarker(&v.Items[i]); err != nil {
			return err
		}
	}
	return nil
}
