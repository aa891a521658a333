// Replay runs logged conversations through a policy, and prints what it would have allowed,
// confirmed and blocked. No tool runs.
//
//	go run ./examples/replay [flags] conversations.jsonl
//
// Each line is {"id": "…", "messages": […]}, with OpenAI's or Anthropic's messages, or the items
// of OpenAI's Responses. Any other shape is an error, as is a log with no tool call. Without a file,
// or with -, it reads standard input.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/sinksafe/sinksafe/gate/provenance"
)

func main() {
	err := run(context.Background(), os.Args[1:], os.Stdin, os.Stdout)
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, in io.Reader, out io.Writer) error {
	chosen, err := parseFlags(args)
	if err != nil {
		return err
	}
	guard, err := provenance.NewGuard(chosen.provenance)
	if err != nil {
		return err
	}
	if chosen.logFile != standardInput {
		file, err := os.Open(chosen.logFile)
		if err != nil {
			return err
		}
		defer file.Close()
		in = file
	}

	r := replayer{rules: chosen.rules, guard: guard, out: out, counts: map[string]int{}}
	err = eachConversation(in, func(id string, messages []provenance.Message) error {
		return r.replay(ctx, id, messages)
	})
	if err != nil {
		return err
	}
	if len(r.counts) == 0 {
		return errors.New("the log has no tool calls")
	}
	_, err = fmt.Fprintf(out, "%d allowed, %d confirmed, %d blocked\n", r.counts["allow"], r.counts["confirm"], r.counts["block"])
	return err
}
