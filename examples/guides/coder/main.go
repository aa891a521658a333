// Coder is the program of docs/guides/coding-agent.md. A script plays the model, on a throwaway
// project. The workspace, the gate and the question are real.
//
//	go run ./examples/guides/coder
package main

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/screen"
)

var sample = fstest.MapFS{
	"total.sh": {Data: []byte("echo $(($1 - $2))\n")},
	"test.sh":  {Data: []byte("test $(sh total.sh 2 3) = 5 && echo ok\n")},
	".env":     {Data: []byte("PAYMENTS=private\n")},
}

func main() {
	slog.SetLogLoggerLevel(slog.LevelError) // the gate's log would repeat what is printed
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "coder:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	root, err := os.MkdirTemp("", "coder-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	if err := os.CopyFS(root, sample); err != nil {
		return err
	}
	return work(ctx, root)
}

// work lets the model do one task in the project at root.
func work(ctx context.Context, root string) error {
	project, err := allowlist.NewDir(root)
	if err != nil {
		return err
	}
	ws, err := sandbox.NewWorkspace(ctx, project)
	if err != nil {
		return err
	}
	defer ws.Close()
	bash, err := sandbox.NewInterpreter("bash", sandbox.WithWorkspace(ws))
	if err != nil {
		return err
	}

	tools := slices.Concat(toolkit.Files(ws.Dir()), toolkit.Shell(bash), toolkit.Changes(ws))
	policy := gate.MustPolicy(gate.Allow("*"), gate.Confirm("apply_changes"))
	g := gate.Must(policy, tools, gate.WithApprover(ask), gate.WithRedactor(screen.MustRedactor()))
	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(gate.Permits(tools...)...))

	playModel(ctx, g, conv)
	return nil
}

var terminal = bufio.NewReader(os.Stdin)

// ask shows the diff in the terminal. Any line but y is a no.
func ask(_ context.Context, question gate.Question) (bool, error) {
	fmt.Printf("%s\nType y to apply it:\n", question.Preview)
	line, _ := terminal.ReadString('\n')
	return strings.TrimSpace(line) == "y", nil
}

// playModel makes the calls that a model might, and prints what it would read.
func playModel(ctx context.Context, g *gate.Gate, conv gate.Conversation) {
	call := func(name, arguments string) string {
		fmt.Println(">", name, arguments)
		result := g.Call(ctx, conv, gate.Call{Name: name, Arguments: []byte(arguments)})
		fmt.Printf("%s\n\n", strings.TrimSpace(result.Content))
		return result.Content
	}
	call("edit_file", `{"path": "total.sh", "old": "-", "new": "+"}`)
	call("run_shell", `{"command": "sh test.sh"}`)
	call("read_file", `{"path": ".env"}`)
	call("run_shell", `{"command": "cat .env"}`)
	call("run_shell", `{"command": "mkdir -p .github/workflows && echo 'on: push' > .github/workflows/ci.yml"}`)
	listing := call("list_changes", `{}`)
	id := regexp.MustCompile(`(\w+)\.$`).FindStringSubmatch(listing)[1]
	call("apply_changes", fmt.Sprintf(`{"id": %q}`, id))
}
