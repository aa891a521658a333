package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/gateway"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/replay"
)

type replayCommand struct {
	Log string `arg:"" optional:"" type:"path" help:"An audit log, or - for standard input. The default is the file's own."`
	All bool   `help:"Show every call, and not only those whose result would change."`
}

func (*replayCommand) Help() string {
	return `It applies the file's rules and budgets to each call of the log, by the log's clock. It starts no
upstream, and runs no call. Provenance is left out, since the log has no results.` +
		exitCodes("every call would end as it did", "3  some would end otherwise, or none could be judged")
}

func (cmd *replayCommand) Run(ctx context.Context, c *console) error {
	config, err := c.load()
	if err != nil {
		return err
	}
	c.warnOfGaps(config)
	path := cmp.Or(cmd.Log, config.Audit.Path)
	log := os.Stdin
	if path != "-" {
		log, err = os.Open(path) //nolint:gosec // the operator's own path
		if err != nil {
			return gateway.AsMistake(config.Hidden.InError(err))
		}
		defer log.Close()
	}

	var same, changed, skipped int
	err = replay.Run(ctx, config, log, c.logger, func(call replay.Call) {
		isChanged := call.Skipped == "" && call.Was != call.Now.Effect
		switch {
		case call.Skipped != "":
			skipped++
		case isChanged:
			changed++
		default:
			same++
		}
		if isChanged || cmd.All {
			c.say("%s", describeCall(call))
		}
	})
	if err != nil {
		return fmt.Errorf("replaying %s: %w", config.Hidden.In(path), err)
	}
	c.say("%d would change, %d would not, and %d cannot be judged.", changed, same, skipped)
	if changed > 0 || same == 0 && skipped > 0 {
		return exitNo
	}
	return nil
}

func describeCall(call replay.Call) string {
	text := fmt.Sprintf("line %d: %q for %q was %s", call.Line, call.Record.Tool, call.Record.Principal, call.Was)
	if call.Skipped != "" {
		return text + ", and cannot be judged: " + call.Skipped
	}
	text += ", and is now " + describe(call.Now)
	if call.Record.IsMasked {
		text += " (judged with its secrets masked)"
	}
	return text
}
