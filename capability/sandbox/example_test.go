package sandbox_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
)

func ExampleInterpreter() {
	python, err := sandbox.NewInterpreter("python3", sandbox.WithMaxCPU(5*time.Second))
	if err != nil {
		log.Fatal(err) // there is no Python, or no jail on this system
	}
	code := sink.NewCode()
	grant := capability.New(code.AllowRun(python))

	script, err := python.Check(`print(sum(int(line) for line in open("cents.txt")))`) // from the model
	if err != nil {
		log.Fatal(err)
	}
	out, err := code.Run(context.Background(), grant, script, sink.File{Name: "cents.txt", Data: []byte("400\n250\n")})
	if err != nil {
		log.Fatal(err)
	}
	if out.ExitCode != 0 {
		fmt.Printf("the script failed: %s", out.Stderr)
		return
	}
	fmt.Printf("%s", out.Stdout)
}

func ExampleJail() {
	jail, err := sandbox.NewJail(sandbox.WithMaxMemoryBytes(128 << 20))
	if err != nil {
		log.Fatal(err) // there is no jail on this system
	}
	count := param.MustCommand("wc -l {}", allowlist.MustDir("."))
	shell := sink.NewShell(sink.WithJail(jail))
	grant := capability.New(shell.AllowRun(count))

	argv, err := count.Bind("notes.txt") // from the model
	if err != nil {
		log.Fatal(err)
	}
	out, err := shell.Run(context.Background(), grant, argv)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("exit code %d: %s%s", out.ExitCode, out.Stdout, out.Stderr)
}
