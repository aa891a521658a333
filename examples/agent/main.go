// Agent is a small coding agent. It edits, builds and tests freely in a private copy of one
// directory, and asks in the terminal before its changes come back. With -in-place, or where there
// can be no workspace, it only reads the directory itself, and asks before it changes a file.
//
// With no endpoint, it replays a scripted conversation on a throwaway copy of a tiny project:
//
//	go run ./examples/agent
//
// With any OpenAI-compatible endpoint, it does the task, or else asks for one task after another:
//
//	go run ./examples/agent -url http://localhost:11434/v1 -model NAME -dir ~/project "Fix the typos"
//
// Start reading at guard.go, which says what the model may do, and agent.go, which has the loop.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

// The exit codes, as shells have them.
const (
	exitFailed      = 1
	exitInterrupted = 130
)

type config struct {
	url, model, key string
	dir             string
	inPlace         bool
	maxTurns        int
	task            string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, readConfig(), newTerminal(os.Stdin, os.Stdout))
	isInterrupted := ctx.Err() != nil
	stop()

	stderr := display{os.Stderr}
	if isInterrupted {
		stderr.printf("\nInterrupted.\n")
		os.Exit(exitInterrupted)
	}
	if err != nil {
		stderr.printf("agent: %v\n", err)
		os.Exit(exitFailed)
	}
}

func readConfig() config {
	var c config
	flag.StringVar(&c.url, "url", os.Getenv("OPENAI_BASE_URL"), "the API's base URL, which often ends in /v1 (or OPENAI_BASE_URL)")
	flag.StringVar(&c.model, "model", os.Getenv("OPENAI_MODEL"), "the model's name (or OPENAI_MODEL)")
	flag.StringVar(&c.key, "key", "", "the API key, if it needs one (or OPENAI_API_KEY, which ps does not show)")
	flag.StringVar(&c.dir, "dir", "", "the directory to work in, if not the current one")
	flag.BoolVar(&c.inPlace, "in-place", false, "use no workspace: run no build, and ask about each edit")
	flag.IntVar(&c.maxTurns, "turns", 30, "the most replies of the model for one task")
	flag.Parse()

	c.key = cmp.Or(c.key, os.Getenv("OPENAI_API_KEY")) // as the flag's default, -h would print it
	c.task = strings.Join(flag.Args(), " ")
	return c
}

func run(ctx context.Context, c config, term *terminal) error {
	switch {
	case c.maxTurns < 1:
		return errors.New("-turns must be at least 1")
	case c.url == "" && (c.task != "" || c.dir != ""):
		return errors.New("a task or a directory needs an endpoint; give -url, or set OPENAI_BASE_URL")
	case c.url == "":
		return runReplay(ctx, c, term)
	case c.model == "":
		return errors.New("the endpoint needs a model; give -model, or set OPENAI_MODEL")
	}

	model, err := newEndpoint(c.url, c.model, c.key)
	if err != nil {
		return err
	}
	g, err := guard(ctx, c, term)
	if err != nil {
		return err
	}
	defer g.workspace.close()
	a := newAgent(model, g, term, c.maxTurns)
	if c.task != "" {
		return a.work(ctx, c.task)
	}
	a.chat(ctx)
	return nil
}
