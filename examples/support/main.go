// Support is a marketplace's support backend. It reads a model's tool calls as
// JSON Lines, performs those that are allowed, and prints one line for each.
//
//	go run ./examples/support               replay script.jsonl
//	go run ./examples/support calls.jsonl   read a file, or - for standard input
//	go run ./examples/support -mcp          serve the tools over MCP, on stdio
//
// A line is {"name": "create_refund", "arguments": {…}}. The arguments may also be a
// string of JSON, as some providers send them. {"user": "…"} is a message from
// the customer, and prints nothing.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
	"github.com/sinksafe/sinksafe/gate/provenance"
)

//go:embed script.jsonl
var script []byte

//go:embed policy.yaml
var rules []byte

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "support:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, calls io.Reader, out io.WriteCloser) error {
	serving := slices.Equal(args, []string{"-mcp"})
	switch {
	case serving:
	case len(args) == 0:
		calls = bytes.NewReader(script)
	case len(args) > 1, args[0] == "-h", args[0] == "--help":
		return errors.New("usage: support [calls.jsonl | - | -mcp]")
	case args[0] != "-":
		file, err := os.Open(args[0]) //nolint:gosec // the operator names it
		if err != nil {
			return err
		}
		defer file.Close()
		calls = file
	}

	s, err := openShop()
	if err != nil {
		return err
	}
	defer s.close()
	if err := myOrders.Verify(ctx, s.db); err != nil {
		return err
	}
	b := newBackend(s)

	policy, err := gate.ParsePolicy(rules)
	if err != nil {
		return err
	}
	// A replay prints each decision itself, and has nobody to ask for approval.
	opts := []gate.Option{gate.WithLogger(slog.New(slog.DiscardHandler))}
	if serving {
		opts = []gate.Option{gate.WithSuspension()}
	}
	tools := b.tools()
	guard := newGuard(tools)
	g, err := gate.New(policy, tools, append(opts, gate.WithReviewer(guard.Review))...)
	if err != nil {
		return err
	}

	const customer = "alice" // from the login, and never from the model
	grant := b.grant(customer, tools)
	defer grant.Revoke()
	trace := guard.NewTrace(provenance.WithTrustedTools("account"))
	trace.AddTool("account", "alice@example.com")
	conv := g.Begin(gate.Identity{Principal: customer}, grant).Traced(trace)
	if !serving {
		return agent{g, conv, trace}.replay(ctx, calls, out)
	}
	server, err := mcpgate.NewServer(&mcp.Implementation{Name: "support", Version: "1"}, g, conv)
	if err != nil {
		return err
	}
	return server.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(calls), Writer: out})
}
