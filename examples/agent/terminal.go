package main

import (
	"bufio"
	"context"
	"io"
	"strings"

	"github.com/sinksafe/sinksafe/gate"
)

// A terminal is a display that can also ask the user.
type terminal struct {
	display
	lines <-chan string // closed when the input ends
}

// newTerminal reads on a goroutine of its own, since Ctrl-C does not end a read.
func newTerminal(in io.Reader, out io.Writer) *terminal {
	lines := make(chan string)
	go func() {
		defer close(lines)
		reader := bufio.NewReader(in)
		for {
			line, err := reader.ReadString('\n')
			if line != "" {
				lines <- line
			}
			if err != nil {
				return
			}
		}
	}()
	return &terminal{display{out}, lines}
}

// ask returns the user's next line. It reports false if the input or ctx has ended.
func (t *terminal) ask(ctx context.Context, prompt string) (string, bool) {
	t.printf("%s", prompt)
	select {
	case line, ok := <-t.lines:
		t.printf("\n")
		return strings.TrimSpace(line), ok
	case <-ctx.Done():
		t.printf("\n")
		return "", false
	}
}

// confirm is the gate's [gate.Answerer]. The question has the arguments and the diff. Anything but
// a yes is a no, and so is the end of the input.
func (t *terminal) confirm(ctx context.Context, q gate.Question) (gate.Answer, error) {
	t.printf("\n%s\n\n", q)
	line, _ := t.ask(ctx, "Type y to allow it, or n, or what the model should do instead: ")
	if isYes(line) {
		return gate.Answer{Approved: true}, nil
	}
	switch strings.ToLower(line) {
	case "n", "no", "":
		return gate.Answer{}, nil
	}
	return gate.Answer{Reason: line}, nil
}

func isYes(line string) bool { return strings.EqualFold(line, "y") || strings.EqualFold(line, "yes") }
