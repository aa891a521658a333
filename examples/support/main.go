// Support is a marketplace's support backend. It reads a model's tool calls as
// JSON Lines, performs those that are allowed, and prints one line for each.
//
//	go run ./examples/support               replay script.jsonl
//	go run ./examples/support calls.jsonl   read a file, or - for standard input
//
// A line is {"name": "refund", "arguments": {…}}. The arguments may also be a
// string of JSON, as some providers send them.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
)

//go:embed script.jsonl
var script []byte

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "support:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, calls io.Reader, out io.Writer) error {
	switch {
	case len(args) == 0:
		calls = bytes.NewReader(script)
	case len(args) > 1, args[0] == "-h", args[0] == "--help":
		return errors.New("usage: support [calls.jsonl | -]")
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

	// The customer comes from the login, and never from the model.
	ctx, grant := b.begin(ctx, "alice")
	defer grant.Revoke()
	return replay(ctx, b.tools, grant, calls, out)
}
