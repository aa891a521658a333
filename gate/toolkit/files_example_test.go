package toolkit_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/toolkit"
)

func ExampleFiles() {
	project, err := os.MkdirTemp("", "project")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(project)

	tools := toolkit.Files(allowlist.MustDir(project))
	g := gate.Must(gate.MustPolicy(gate.Allow("*")), tools, gate.WithLogger(slog.New(slog.DiscardHandler)))
	conv := g.Begin(gate.Identity{Principal: "ada"}, capability.New(gate.Permits(tools...)...))

	for _, call := range []gate.Call{
		{Name: "write_file", Arguments: []byte(`{"path": "notes/todo.md", "content": "Buy milk"}`)},
		{Name: "edit_file", Arguments: []byte(`{"path": "notes/todo.md", "old": "milk", "new": "tea"}`)},
		{Name: "read_file", Arguments: []byte(`{"path": "notes/todo.md"}`)},
		{Name: "read_file", Arguments: []byte(`{"path": ".env"}`)},
	} {
		fmt.Println(g.Call(context.Background(), conv, call).Content)
	}
	// Output:
	// Wrote 8 bytes to "notes/todo.md".
	// Edited "notes/todo.md" at line 1.
	// Buy tea
	// correct this field: path: ".env" is not available; use another file
}
