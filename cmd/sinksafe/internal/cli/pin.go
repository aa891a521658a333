package cli

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/gateway"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/lockfile"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/save"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
)

type pinCommand struct {
	Yes    bool `short:"y" xor:"answer" help:"Write the lock file without asking."`
	DryRun bool `xor:"answer" help:"Show the differences, and write nothing."`
}

func (*pinCommand) Help() string {
	return `It starts each upstream, with the variables that the file lists for it, and shows how its tools differ
from the lock file. Read the descriptions, since the model will. A running gateway picks the new lock file up.` +
		exitCodes("the lock file is up to date", "3  there are differences, and it was not written", "5  an upstream did not answer, and keeps its pins")
}

func (p *pinCommand) Run(ctx context.Context, c *console) error {
	config, err := c.load()
	if err != nil {
		return err
	}
	var unset []error
	for _, server := range config.Servers {
		if server.IsUpstream() {
			unset = append(unset, server.Unset)
		}
	}
	if err := errors.Join(unset...); err != nil {
		return gateway.AsMistake(err)
	}

	reports := gateway.Survey(ctx, config.Servers, config.Lock, c.logger)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	accepted := gateway.Accepted(reports, config.Lock)
	if c.showDifferences(reports, config.Lock, accepted) {
		if !p.mayWrite(ctx, c) {
			c.say("The lock file is as it was.")
			return exitNo
		}
		if err := c.writeLock(ctx, config.Paths.Lock, accepted); err != nil {
			return err
		}
		if err := c.checkAgainstNewLock(ctx); err != nil {
			return err
		}
	} else {
		c.say("Nothing is new or changed.")
	}
	return c.reportUnreachable(reports)
}

// checkAgainstNewLock finds now the mistakes that would stop serve, such as a typo for a new tool.
func (c *console) checkAgainstNewLock(ctx context.Context) error {
	config, err := gateway.Load(c.config)
	if err != nil {
		return err
	}
	rehearsal, err := gateway.Rehearse(ctx, config, false, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	rehearsal.Close()
	c.say("A tool is offered if a rule allows or confirms it. To list those: sinksafe check")
	return nil
}

func (p *pinCommand) mayWrite(ctx context.Context, c *console) bool {
	if p.Yes || p.DryRun {
		return p.Yes
	}
	typed := c.ask(ctx, "Pin these? [y/N]")
	return isYes(typed)
}

// showDifferences reports whether there are any that a new lock file would record.
func (c *console) showDifferences(reports []*gateway.Report, old, accepted lockfile.Lock) bool {
	differs := false
	for _, report := range reports {
		for _, finding := range report.Findings {
			c.showFinding(finding)
			isLeftOut := finding.State == mcpgate.Broken && finding.Pinned == nil
			differs = differs || finding.State != mcpgate.Unchanged && !isLeftOut
		}
	}
	for _, server := range slices.Sorted(maps.Keys(old)) {
		if _, isKept := accepted[server]; !isKept {
			c.say("gone: the server %q, which is no longer in the file", server)
			differs = true
		}
	}
	return differs || len(old) != len(accepted)
}

func (c *console) showFinding(finding mcpgate.Finding) {
	switch finding.State {
	case mcpgate.New:
		c.say("new: %s\n%s", finding.Name, textOf(finding.Definition))
	case mcpgate.Changed:
		c.say("changed: %s\n%s", finding.Name, udiff.Unified("pinned", "now", textOf(finding.Pinned), textOf(finding.Definition)))
	case mcpgate.Gone:
		c.say("gone: %s", finding.Name)
	case mcpgate.Broken:
		c.say("cannot be served: %s: %v", finding.Name, finding.Err)
	}
}

func textOf(definition *mcp.Tool) string {
	text, _ := lockfile.Indented(definition) // it has been decoded from JSON
	return string(text)
}

func (c *console) writeLock(ctx context.Context, path string, lock lockfile.Lock) error {
	content, err := lock.Format()
	if err != nil {
		return err
	}
	if err := save.File(ctx, path, content); err != nil {
		return err
	}
	c.say("Wrote %s.", path)
	return nil
}

// reportUnreachable returns nil if every upstream has answered.
func (c *console) reportUnreachable(reports []*gateway.Report) error {
	var code error
	for _, report := range reports {
		if report.Err != nil {
			c.warn("%s did not answer; run sinksafe pin once it does: %v", report.Server, report.Err)
			code = exitUnreachable
		}
	}
	return code
}
