package cli

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/approval"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/gateway"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
)

type approveCommand struct {
	ID     string `arg:"" optional:"" help:"The one call to answer, as --list shows it."`
	List   bool   `xor:"action" help:"Show the calls, and answer none."`
	JSON   bool   `xor:"action" help:"Like --list, with each call as a line of JSON."`
	Yes    bool   `xor:"action" help:"Approve the call with that ID."`
	No     bool   `xor:"action" help:"Decline the call with that ID."`
	Reason string `help:"With --no, what the model is told."`
}

func (*approveCommand) Help() string {
	return `Run it on the gateway's machine, as the gateway's user. With no flag, it asks about each call in turn.
If the file lists approvers, put your token in SINKSAFE_APPROVER_TOKEN.` +
		exitCodes("the calls were shown, or an answer was taken", "3  no such call waits, no answer was taken, or the gateway now refuses the call", "5  no gateway is running with this file")
}

func (a *approveCommand) Validate() error {
	switch {
	case (a.Yes || a.No) && a.ID == "":
		return errors.New("an answer is for one call; give its ID, which --list shows")
	case a.Reason != "" && !a.No:
		return errors.New("--reason goes with --no")
	}
	return nil
}

func (a *approveCommand) Run(ctx context.Context, c *console) error {
	d, err := c.desk()
	if err != nil {
		return err
	}
	calls, err := approval.List(d.state, d.token)
	if errors.Is(err, approval.ErrNoGateway) {
		c.warn("%v: %s", err, c.config)
		return exitUnreachable
	}
	if err != nil {
		return err
	}
	if a.ID != "" {
		calls = slices.DeleteFunc(calls, func(call approval.Call) bool { return call.ID != strings.ToLower(a.ID) })
	}
	if len(calls) == 0 {
		c.warn("no call waits for that answer")
		return exitNo
	}

	answered := 0
	for _, call := range calls {
		if err := a.show(c, call); err != nil {
			return err
		}
		if a.List || a.JSON {
			continue
		}
		answer, isGiven := a.answerTo(ctx, c, call)
		if isGiven && d.send(c, answer) {
			answered++
		}
		if ctx.Err() != nil {
			break
		}
	}
	if answered == 0 && !a.List && !a.JSON {
		return exitNo
	}
	return nil
}

func (a *approveCommand) show(c *console, call approval.Call) error {
	if a.JSON {
		return json.NewEncoder(c.out).Encode(call)
	}
	left := time.Until(call.Expires).Round(time.Second)
	c.say("Call %s, for %s, under the rule %s; it expires in %s.\n%s\n", call.ID, call.Question.Principal, call.Question.Rule, left, call.Question)
	return nil
}

// answerTo returns the answer of the flags, or else asks for one.
func (a *approveCommand) answerTo(ctx context.Context, c *console, call approval.Call) (answer approval.Answer, isGiven bool) {
	if a.Yes || a.No {
		return approval.Answer{ID: call.ID, Approved: a.Yes, Reason: a.Reason}, true
	}
	typed := c.ask(ctx, "Approve? Type y, or n and any reason, or Enter to leave it waiting:")
	first, reason, _ := strings.Cut(typed, " ")
	isNo := slices.Contains([]string{"n", "no"}, strings.ToLower(strings.TrimRight(first, ",.:")))
	if !isNo && !isYes(typed) {
		c.say("Left waiting.")
		return approval.Answer{}, false
	}
	return approval.Answer{ID: call.ID, Approved: !isNo, Reason: reason}, true
}

// A desk is where this person's answers go.
type desk struct{ state, token string }

func (c *console) desk() (desk, error) {
	if err := c.enter(); err != nil {
		return desk{}, err
	}
	content, err := gateway.ReadFile(c.config)
	if err != nil {
		return desk{}, err
	}
	paths, err := settings.ParsePaths(c.config, content)
	return desk{state: paths.State, token: os.Getenv("SINKSAFE_APPROVER_TOKEN")}, gateway.AsMistake(err)
}

// send reports whether the answer was taken.
func (d desk) send(c *console, answer approval.Answer) bool {
	err := approval.Send(d.state, d.token, answer)
	switch {
	case err != nil:
		c.warn("%v", err)
	case answer.Approved:
		c.say("Approved.")
	default:
		c.say("Declined.")
	}
	return err == nil
}
