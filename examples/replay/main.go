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
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/provenance"
)

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdin, os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, in io.Reader, out io.Writer) (err error) {
	r, flags := replayer{rules: gate.MustPolicy(gate.Allow("*")), out: out, counts: map[string]int{}}, flag.NewFlagSet("replay", flag.ContinueOnError)
	policy := provenance.Policy{Tools: map[string]provenance.Tool{}}
	list := func(name, usage string, each func(string)) {
		flags.Func(name, usage+", separated by commas", func(value string) error {
			for item := range strings.FieldsSeq(strings.ReplaceAll(value, ",", " ")) {
				each(item)
			}
			return nil
		})
	}
	mark := func(name, usage string, set func(*provenance.Tool)) {
		list(name, "tools that "+usage, func(tool string) {
			t := policy.Tools[tool]
			set(&t)
			policy.Tools[tool] = t
		})
	}
	list("domains", "the organisation's domains", func(domain string) { policy.Domains = append(policy.Domains, domain) })
	mark("trusted", "return only your own records", func(t *provenance.Tool) { t.Trusted = true })
	mark("no-destinations", "have no destinations", func(t *provenance.Tool) { t.NoDestinations = true })
	mark("destructive", "always need confirming", func(t *provenance.Tool) { t.Destructive = true })
	mark("private", "read private data", func(t *provenance.Tool) { t.ReadsPrivate = true })
	mark("untrusted", "take in untrusted content", func(t *provenance.Tool) { t.ReadsUntrusted = true })
	mark("outward", "send outward", func(t *provenance.Tool) { t.SendsOutward = true })
	flags.Func("policy", "a `file` of the gate's rules; without one, they allow every call", func(name string) error {
		file, err := os.ReadFile(name) //nolint:gosec // the operator names it
		if err == nil {
			r.rules, err = gate.ParsePolicy(file)
		}
		return err
	})
	if err := flags.Parse(args); err != nil {
		return err
	}
	if r.guard, err = provenance.NewGuard(policy); err != nil {
		return err
	}
	if flags.NArg() > 1 {
		return errors.New("give one file, after the flags")
	} else if name := cmp.Or(flags.Arg(0), "-"); name != "-" {
		file, err := os.Open(name) //nolint:gosec // the operator names it
		if err != nil {
			return err
		}
		defer file.Close()
		in = file
	}

	err = eachConversation(in, func(id string, messages []provenance.Message) error { return r.replay(ctx, id, messages) })
	if err != nil {
		return err
	}
	if len(r.counts) == 0 {
		return errors.New("the log has no tool calls")
	}
	_, err = fmt.Fprintf(out, "%d allowed, %d confirmed, %d blocked\n", r.counts["allow"], r.counts["confirm"], r.counts["block"])
	return err
}
