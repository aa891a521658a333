package sink_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/sink"
)

func ExampleFiles() {
	ctx := context.Background()
	root, err := os.MkdirTemp("", "notes")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(root)

	notes := allowlist.MustDir(root)
	files := sink.NewFiles()
	writer := capability.New(files.AllowWrite(notes))
	reader := capability.New(files.AllowRead(notes))

	path, err := notes.Check("todo.txt")
	if err != nil {
		log.Panic(err)
	}
	err = files.WriteFile(ctx, writer, path, []byte("call Ann"))
	if err != nil {
		log.Panic(err)
	}
	data, err := files.ReadFile(ctx, reader, path)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(string(data))

	// The same proof is of no use for what the conversation was not granted.
	fmt.Println(sinksafe.Code(files.Remove(ctx, reader, path)))
	// Output:
	// call Ann
	// not_granted
}
