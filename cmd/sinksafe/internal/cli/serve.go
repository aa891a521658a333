package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/gateway"
)

type serveCommand struct{}

func (serveCommand) Help() string {
	return `It speaks over standard input and output, unless the file has an http section. Its own log goes to
standard error. It reloads the file and the lock file when they change, and keeps the old policy on an error.

A tool that is not in the lock file, or differs from it, is withheld; see pin. So are the upstreams'
resources and prompts.` + exitCodes("the client has left, or a signal has stopped it")
}

func (serveCommand) Run(ctx context.Context, c *console) error {
	config, err := c.load()
	if err != nil {
		return err
	}
	// A client that closes its end must not kill the process before the upstreams are stopped.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return gateway.Serve(ctx, config, version(), c.logger)
}
