package gateway

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/lockfile"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
)

// A Report says how an upstream's tools stand to their pins.
type Report struct {
	Server   string
	Findings []mcpgate.Finding
	Status   mcpgate.Status
	Err      error // set if the upstream did not answer
}

// Survey starts the upstreams among some servers, reads their tools and stops them again.
func Survey(ctx context.Context, servers []settings.Server, lock lockfile.Lock, logger *slog.Logger) []*Report {
	var reports []*Report
	var asking sync.WaitGroup
	for _, server := range servers {
		if !server.IsUpstream() {
			continue
		}
		report := new(Report)
		reports = append(reports, report)
		asking.Go(func() { *report = survey(ctx, server, lock[server.Name], logger) })
	}
	asking.Wait()
	return reports
}

func survey(ctx context.Context, server settings.Server, pinned []*mcp.Tool, logger *slog.Logger) Report {
	upstream, err := NewUpstream(server, logger)
	if err != nil {
		return Report{Server: server.Name, Err: err}
	}
	defer upstream.Close()
	if err := upstream.Ready(ctx); err != nil {
		return Report{Server: server.Name, Err: errors.New(masked(err.Error(), server.Hidden))}
	}
	return Report{Server: server.Name, Findings: upstream.Compare(pinned), Status: upstream.Status()}
}

// Accepted returns the lock that pins all that the reports have found. An upstream that did not
// answer keeps its earlier pins.
func Accepted(reports []*Report, earlier lockfile.Lock) lockfile.Lock {
	lock := lockfile.Lock{}
	for _, report := range reports {
		if report.Err == nil {
			lock[report.Server] = report.servable()
		} else if pinned, isPinned := earlier[report.Server]; isPinned {
			lock[report.Server] = pinned
		}
	}
	return lock
}

func (r *Report) servable() []*mcp.Tool {
	definitions := []*mcp.Tool{}
	for _, finding := range r.Findings {
		if finding.State != mcpgate.Gone && finding.State != mcpgate.Broken {
			definitions = append(definitions, finding.Definition)
		}
	}
	return definitions
}
