//go:build unix

package sink_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

func ExampleShell_Run() {
	greet := param.MustCommand("echo Hello, {}", schema.MustPattern(`.{1,40}`))
	shell := sink.NewShell()
	grant := capability.New(shell.AllowRun(greet))

	// No shell reads a value, so the second is only text.
	for _, name := range []string{"Ann", "$(id); id", "--help"} {
		argv, err := greet.Bind(name)
		if err != nil {
			fmt.Println("refused:", err)
			continue
		}
		out, err := shell.Run(context.Background(), grant, argv)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("exit code %d: %s", out.ExitCode, out.Stdout)
	}
	// Output:
	// exit code 0: Hello, Ann
	// exit code 0: Hello, $(id); id
	// refused: value 1 must not start with a dash
}

func ExampleShell_RunPipeline() {
	root, err := os.MkdirTemp("", "notes")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(root)
	if err := os.WriteFile(filepath.Join(root, "fruit.txt"), []byte("pear\napple\nplum\n"), 0o600); err != nil {
		log.Panic(err)
	}

	commands := allowlist.MustCommands(allowlist.MustDir(root), allowlist.ReadOnlyPrograms())
	shell := sink.NewShell()
	grant := capability.New(shell.AllowRunPipeline(commands))

	for _, line := range []string{"sort *.txt | head -n 1", "echo fig > fruit.txt"} {
		pipeline, err := commands.Check(line)
		if err != nil {
			fmt.Println("refused:", err)
			continue
		}
		out, err := shell.RunPipeline(context.Background(), grant, pipeline)
		if err != nil {
			log.Panic(err)
		}
		fmt.Printf("exit code %d: %s", out.ExitCode, out.Stdout)
	}
	// Output:
	// exit code 0: apple
	// refused: a redirection other than 2>&1 or to /dev/null is not available; output comes back to you, and input can come from cat FILE |
}
