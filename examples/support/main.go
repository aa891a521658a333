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

func run(ctx context.Context, args []string, stdin io.Reader, out io.WriteCloser) error {
	switch {
	case len(args) == 0:
		return converse(ctx, replaying, bytes.NewReader(script), out)
	case len(args) > 1, args[0] == "-h", args[0] == "--help":
		return errors.New("usage: support [calls.jsonl | - | -mcp]")
	case args[0] == "-mcp":
		return converse(ctx, servingMCP, stdin, out)
	case args[0] == "-":
		return converse(ctx, replaying, stdin, out)
	}
	file, err := os.Open(args[0]) //nolint:gosec // the operator names it
	if err != nil {
		return err
	}
	defer file.Close()
	return converse(ctx, replaying, file, out)
}

// A mode says in what form the calls arrive.
type mode int

const (
	replaying mode = iota
	servingMCP
)

// converse sets up the shop, and holds one conversation with it.
func converse(ctx context.Context, how mode, calls io.Reader, out io.WriteCloser) error {
	// At start-up.
	s, err := openShop()
	if err != nil {
		return err
	}
	defer s.close()
	if err := myOrders.Verify(ctx, s.db); err != nil {
		return err
	}
	b := newBackend(s)
	tools := b.tools()
	guard := newGuard(tools)
	g, err := newGate(how, tools, guard)
	if err != nil {
		return err
	}

	// When a conversation begins.
	const customer = "alice" // from the login, and never from the model
	grant := b.grant(customer, tools)
	defer grant.Revoke()
	trace := guard.NewTrace(provenance.WithTrustedTools("account"))
	trace.AddTool("account", "alice@example.com")
	conv := g.Begin(gate.Identity{Principal: customer}, grant).Traced(trace)

	if how == replaying {
		return agent{gate: g, conv: conv, trace: trace}.replay(ctx, calls, out)
	}
	server, err := mcpgate.NewServer(&mcp.Implementation{Name: "support", Version: "1"}, g, conv)
	if err != nil {
		return err
	}
	return server.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(calls), Writer: out})
}

func newGate(how mode, tools []gate.Tool, guard *provenance.Guard) (*gate.Gate, error) {
	policy, err := gate.ParsePolicy(rules)
	if err != nil {
		return nil, err
	}
	reviewer := gate.WithReviewer(guard.Review)
	if how == servingMCP {
		return gate.New(policy, tools, gate.WithSuspension(), reviewer)
	}
	// A replay prints each decision itself, and has nobody to ask for approval.
	quiet := gate.WithLogger(slog.New(slog.DiscardHandler))
	return gate.New(policy, tools, quiet, reviewer)
}
