package mcpgate

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/gate"
)

// approvalID names the one input that a client is asked for.
const approvalID = "approval"

// ask has the client's user asked about a suspended call, if they can be and may approve it.
func (s *service) ask(ctx context.Context, req *mcp.CallToolRequest, pending gate.Pending) *mcp.CallToolResult {
	question := pending.Question
	if showsForms(req.ClientCapabilities()) && question.MayBeApprovedBy(s.conv.Identity()) {
		return approvalRequest(pending)
	}
	if question.Approvers != nil { // the rule names others, whom the application asks
		return textResult("the call has not run; it waits for the approval of "+question.Approvers.String()+
			", and you will not be told the outcome here; tell the user, and do not repeat it", true)
	}
	s.gate.Resume(ctx, s.conv, pending, false)
	return textResult("the call needs a person's approval, and this client cannot ask; do not retry", true)
}

// answer gives the gate what the client's user has said, as the principal's answer. The gate
// checks that the token is for this very call, and that the rules still let the principal approve.
func (s *service) answer(ctx context.Context, req *mcp.CallToolRequest, call gate.Call) *mcp.CallToolResult {
	pending := gate.Pending{Token: tokenOf(ctx, s.gate, req.Params.RequestState), Call: call}
	answer := gate.Answer{Approved: isApproved(req), By: s.conv.Identity()}
	return toMCP(s.gate.Answer(ctx, s.conv, pending, answer))
}

// approvalRequest asks the client to show its user the question, on a form with no fields.
func approvalRequest(pending gate.Pending) *mcp.CallToolResult {
	form := &mcp.ElicitParams{
		Mode:            "form",
		Message:         pending.Question.String(),
		RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`),
	}
	return &mcp.CallToolResult{RequestState: stateOf(pending.Token), InputRequests: mcp.InputRequestMap{approvalID: form}}
}

// isApproved reports whether the client says that its user accepted the form.
func isApproved(req *mcp.CallToolRequest) bool {
	answer, ok := req.Params.InputResponses[approvalID].(*mcp.ElicitResult)
	return ok && answer.Action == "accept"
}

// showsForms reports whether a client can show a form. One that names no mode of elicitation can.
func showsForms(client *mcp.ClientCapabilities) bool {
	if client == nil || client.Elicitation == nil {
		return false
	}
	return client.Elicitation.Form != nil || client.Elicitation.URL == nil
}
