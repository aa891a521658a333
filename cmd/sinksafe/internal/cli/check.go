package cli

import (
	"context"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/gateway"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/replay"
	"github.com/sinksafe/sinksafe/gate"
)

type checkCommand struct {
	Tool      string   `arg:"" optional:"" help:"The tool of a call to decide on, such as fs__read_file."`
	Arguments string   `arg:"" optional:"" default:"{}" help:"The call's arguments, as JSON."`
	Roles     []string `placeholder:"ROLE" help:"The caller's roles, in place of those of the file's user."`
}

func (*checkCommand) Help() string {
	return `It checks the rules against the tools in the lock file, starts no upstream, and runs no call.
Budgets count as unspent.` +
		exitCodes("the file is sound, and any call is allowed", "3  the call is refused", "4  the call needs an approval", "5  a database or a workspace did not open")
}

func (cmd *checkCommand) Run(ctx context.Context, c *console) error {
	config, err := c.load()
	if err != nil {
		return err
	}
	judge, err := replay.NewJudge(ctx, config, true, c.logger)
	if err != nil {
		return err
	}
	defer judge.Close()
	c.warnOfGaps(config)

	who := config.User
	if cmd.Roles != nil {
		who.Roles = cmd.Roles
	}
	if cmd.Tool == "" && judge.HasFailure() {
		c.warn("a database or a workspace did not open, so its entry may have a mistake")
		return exitUnreachable
	}
	if cmd.Tool == "" {
		c.summarize(judge, who)
		return nil
	}

	verdict := judge.Decide(ctx, who, gate.Call{Name: cmd.Tool, Arguments: []byte(cmd.Arguments)}, true)
	c.say("%s", describe(verdict))
	switch verdict.Effect {
	case replay.Refuse:
		return exitNo
	case replay.Confirm:
		return exitConfirm
	}
	return nil
}

func (c *console) warnOfGaps(config *gateway.Config) {
	if err := config.CheckSecrets(); err != nil {
		c.warn("serve would not start in this environment:\n%v", err)
	}
	for _, server := range config.Unpinned() {
		c.warn("%s has no pins, so its tools are withheld, and the rules were not checked against them; run: sinksafe pin", server.Name)
	}
	gateway.WarnOfExposure(config.File, c.logger)
}

func (c *console) summarize(judge *replay.Judge, who gate.Identity) {
	g, grant := judge.Current()
	offered := g.Tools(g.Begin(who, grant))
	c.say("%s is sound, and its examples hold. Tools offered to the roles %v: %d", c.config, who.Roles, len(offered))
	for _, tool := range offered {
		c.say("  %s", tool.Name())
	}
}

func describe(verdict replay.Verdict) string {
	text := string(verdict.Effect)
	if verdict.Rule != "" {
		text += ", by the rule " + verdict.Rule
	}
	if verdict.Reason != "" {
		text += ": " + verdict.Reason
	}
	return text
}
