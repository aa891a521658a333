//go:build unix

package sandbox_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/sink"
)

func ExampleWorkspace_Changes() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	root, err := os.MkdirTemp("", "project")
	check(err)
	defer os.RemoveAll(root)

	project := allowlist.MustDir(root)
	ws, err := sandbox.NewWorkspace(ctx, project)
	check(err)
	defer ws.Close()

	// What an agent's program might do.
	check(os.WriteFile(filepath.Join(ws.Dir().Root(), "notes.txt"), []byte("hello\n"), 0o600))
	check(os.WriteFile(filepath.Join(ws.Dir().Root(), ".bashrc"), []byte("exit\n"), 0o600))

	changes, err := ws.Changes(ctx)
	check(err)
	fmt.Print(changes.Summary())

	files := sink.NewFiles()
	check(files.Apply(ctx, capability.New(files.AllowWrite(project)), changes))
	// Output:
	// 1 added, 0 changed, 0 removed, 0 renamed, 1 left out
	//   added   notes.txt
	// Left out (read-only, since other programs run it without being asked):
	//   .bashrc
}
