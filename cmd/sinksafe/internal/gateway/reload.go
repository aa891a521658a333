package gateway

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/audit"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
)

// pollInterval is how often the files are read. Unlike a notification, reading also sees a file
// that was replaced, is behind a symlink that was swapped, or is on another machine.
const pollInterval = 250 * time.Millisecond

// stillPolls is how many intervals a change must hold still for.
const stillPolls = 2

// watch reloads the config whenever its files change, until ctx ends. It waits until they have
// held still and been closed, since the first half of a file may load, and lack a deny.
func (g *gateway) watch(ctx context.Context, first *Config) {
	path := first.Paths.File
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()

	tried := reading{contents: first.read}
	previous := tried
	still := 0 // the intervals for which previous has held
	for {
		select {
		case <-ctx.Done():
			return
		case <-g.opened:
			g.offerOpened()
			continue
		case <-ticker.C:
		}

		// This is asked first, or a writer could finish between a reading of half the file and the question.
		isBeingWritten := !previous.equal(tried) && isOpenForWriting(path)
		var now reading
		now.contents, now.err = readContents(path)
		still++
		if !now.equal(previous) {
			still = 0
		}
		previous = now

		switch {
		case now.equal(tried) || still < stillPolls:
		case !isBeingWritten:
			tried = now
			g.reportReload(g.reload(ctx, path, now))
		case still == stillPolls:
			g.logger.Warn("the file has changed, but is still open for writing; it is reloaded once it is closed")
		}
	}
}

// A reading is the result of one look at the files.
type reading struct {
	contents contents
	err      error
}

func (r reading) equal(other reading) bool {
	return (r.err == nil) == (other.err == nil) && r.contents.equal(other.contents)
}

func (g *gateway) reload(ctx context.Context, path string, now reading) error {
	if now.err != nil {
		return now.err
	}
	config, err := now.contents.parse(path)
	if err != nil {
		return err
	}
	if err := config.CheckSecrets(); err != nil {
		return err
	}
	if part := needsRestart(g.current.Load().File, config.File); part != "" {
		return fmt.Errorf("%s: %s cannot change while the gateway runs; change it back, or restart", path, part)
	}
	return g.apply(ctx, config)
}

func (g *gateway) reportReload(err error) {
	if err != nil {
		g.logger.Error("the file was not reloaded, and the old policy stays", "error", err)
		g.audit.Note(audit.Record{Event: audit.EventReload, Outcome: "failed", Detail: err.Error()})
		return
	}
	g.logger.Info("the file was reloaded")
	g.audit.Note(audit.Record{Event: audit.EventReload, Outcome: "succeeded"})
}

// offerOpened puts the gateway's own tools in place of their placeholders.
func (g *gateway) offerOpened() {
	now := g.current.Load()
	if err := g.load(now.Config, now.sources); err != nil {
		g.logger.Error("a server has opened, but the policy does not fit its tools", "error", err)
	}
}

// needsRestart names a part of the file that has changed and cannot be reloaded, or returns "".
func needsRestart(old, next *settings.File) string {
	// A conversation's trace keeps what it has learnt from a trusted tool.
	isDistrusted := func(name string) bool { return !slices.Contains(next.Provenance.Trusted(), name) }
	switch {
	case (old.HTTP == nil) != (next.HTTP == nil):
		return "whether there is http"
	case old.HTTP != nil && old.HTTP.Listener != next.HTTP.Listener:
		return "listen or tls"
	case !reflect.DeepEqual(old.Redis, next.Redis):
		return "redis"
	case old.Paths.State != next.Paths.State:
		return "state"
	case old.Audit.Path != next.Audit.Path:
		return "the audit log's file"
	case old.Approvals.AsksClient != next.Approvals.AsksClient:
		return "who is asked for approvals"
	case slices.ContainsFunc(old.Provenance.Trusted(), isDistrusted):
		return "a tool that provenance trusts"
	}
	return ""
}
