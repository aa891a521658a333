// Sinksafe is an MCP gateway. It stands between a client and its servers, and applies the rules,
// budgets and approvals of one file.
//
//	sinksafe init --install ~/.cursor/mcp.json
//	sinksafe serve --config FILE
//
// docs/gateway.md describes the commands and the file. To read the code, start at internal/cli.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	os.Exit(cli.Run(ctx, os.Args[1:]))
}
