package cli

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/clientfile"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/gateway"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/lockfile"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/save"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/starter"
)

// extend puts the servers of --add into a file that is there already. The client's own stay where they are.
func (cmd *initCommand) extend(ctx context.Context, c *console) error {
	client, err := cmd.readClient()
	if err != nil {
		return gateway.AsMistake(err)
	}
	entries, err := cmd.entries(c, new(clientfile.File))
	if err != nil {
		return gateway.AsMistake(err)
	}
	draft, added, err := c.draft(entries)
	if err != nil {
		return err
	}
	old, err := c.load()
	if err != nil {
		return err
	}
	for _, server := range old.Servers {
		isNamesake := func(name string) bool { return strings.EqualFold(name, server.Name) }
		if slices.ContainsFunc(draft.Names, isNamesake) {
			return gateway.AsMistake(fmt.Errorf("%s has a server named %s already", c.config, server.Name))
		}
	}

	reports := gateway.Survey(ctx, added.Servers, nil, c.logger)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	allowed, confirmed := sortTools(c, reports)
	rules := draft.Rules(allowed, confirmed)
	content, next := withInserted(ctx, old, draft, rules, reports)
	if next == nil {
		c.say("Nothing was written, since this cannot be inserted into %s as that stands. Add it, and run: sinksafe pin\n", c.config)
		c.say("servers:\n%srules:\n%s", draft.Servers(), rules)
		c.showVariables(draft)
		return exitNo
	}

	if now, err := gateway.Load(c.config); err != nil || !now.IsSameAs(old) {
		return fmt.Errorf("%s or its lock file has changed meanwhile, so nothing was written; try again", c.config)
	}
	if err := c.writeLock(ctx, old.Paths.Lock, next.Lock); err != nil {
		return err
	}
	if err := save.File(ctx, c.config, content); err != nil {
		return err
	}
	c.showRules(next.File, allowed, confirmed)

	if !cmd.Install {
		c.showVariables(draft)
	} else if err := c.install(ctx, client, nil, draft); err != nil {
		return err
	}
	return c.reportUnreachable(reports)
}

// withInserted returns the file with the new servers and rules, or no config if that would not be sound.
func withInserted(ctx context.Context, old *gateway.Config, draft *starter.Draft, rules string, reports []*gateway.Report) ([]byte, *gateway.Config) {
	text, hasServers := starter.Insert(string(old.Content()), "servers", draft.Servers())
	text, hasRules := starter.Insert(text, "rules", rules)
	file, err := settings.Parse(old.Paths.File, []byte(text))
	if !hasServers || !hasRules || err != nil || len(file.Servers) != len(old.Servers)+len(draft.Names) {
		return nil, nil
	}

	next := &gateway.Config{File: file, Lock: lockfile.Lock{}}
	maps.Copy(next.Lock, old.Lock)
	maps.Copy(next.Lock, gateway.Accepted(reports, nil))
	rehearsal, err := gateway.Rehearse(ctx, next, false, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, nil
	}
	rehearsal.Close()
	return []byte(text), next
}

// showVariables names those that a person must give the gateway.
func (c *console) showVariables(draft *starter.Draft) {
	if names := slices.Sorted(maps.Keys(draft.Variables)); names != nil {
		c.say("What looks secret stays out of the file. The gateway does not start until its environment has: %s", strings.Join(names, " "))
	}
}
