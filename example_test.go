package sinksafe_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

func Example() {
	// At start-up: a policy and a sink.
	project, err := allowlist.NewDir(".")
	if err != nil {
		log.Fatal(err)
	}
	files := sink.NewFiles()

	// For each conversation: a grant.
	grant := capability.New(files.AllowRead(project))
	defer grant.Revoke()

	// For each name from the model: a proof, which is all that the sink takes.
	for _, name := range []string{"go.mod", "../secrets.txt", ".env"} {
		path, err := project.Check(name)
		if err != nil {
			fmt.Println("refused:", err)
			continue
		}
		data, err := files.ReadFile(context.Background(), grant, path)
		if err != nil {
			log.Panic(err)
		}
		first, _, _ := strings.Cut(string(data), "\n")
		fmt.Println(first)
	}
	// Output:
	// module github.com/sinksafe/sinksafe
	// refused: the name leads outside the allowed folder; use one that is relative to it and stays inside
	// refused: ".env" is not available; use another file
}

func ExampleCode() {
	docs := allowlist.MustHosts("https://docs.example.com")
	_, err := docs.Check("https://spy.example/")

	fmt.Printf("%q\n", sinksafe.Code(err))
	fmt.Printf("%q\n", sinksafe.Code(fmt.Errorf("fetch: %w", err)))
	fmt.Printf("%q\n", sinksafe.Code(io.ErrUnexpectedEOF)) // a failure, and not a refusal
	// Output:
	// "url_denied"
	// "url_denied"
	// ""
}

func ExampleRejection() {
	type Refund struct {
		Order string `json:"order" pattern:"ORD-[0-9]{4}"`
		Cents int    `json:"cents" validate:"min=1"`
	}
	_, err := schema.MustFor[Refund]().Parse([]byte(`{"order":"all","cents":-1}`))

	if rejection, ok := errors.AsType[*sinksafe.Rejection](err); ok {
		fmt.Println(rejection.Code)
		for _, field := range rejection.Fields {
			fmt.Println(field.Path, field.Reason)
		}
	}
	// Output:
	// invalid_fields
	// order must match ORD-[0-9]{4}
	// cents must be at least 1
}
