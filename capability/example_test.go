package capability_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/codec"
	"github.com/sinksafe/sinksafe/sink"
)

func Example() {
	prices, eval := codec.MustArith(), sink.NewEval()
	expr, err := prices.Check("6 * 7")
	if err != nil {
		log.Fatal(err)
	}
	try := func(grant capability.Grant) {
		value, err := eval.Eval(context.Background(), grant, expr, nil)
		if err != nil {
			fmt.Println("refused:", sinksafe.Code(err))
			return
		}
		fmt.Println(value)
	}

	grant := capability.New(eval.AllowEval(prices))
	try(grant)
	try(capability.New()) // a proof alone is not enough
	grant.Revoke()
	try(grant)
	// Output:
	// 42
	// refused: not_granted
	// refused: revoked
}

func ExampleGrant_Narrow() {
	project, files := allowlist.MustDir("."), sink.NewFiles()
	read, write := files.AllowRead(project), files.AllowWrite(project)

	agent := capability.New(read, write)
	subAgent := agent.Narrow(read)
	fmt.Println("read:", subAgent.Check(read))
	fmt.Println("write:", sinksafe.Code(subAgent.Check(write)))

	agent.Revoke() // ends the sub-agent's grant too
	fmt.Println("read:", sinksafe.Code(subAgent.Check(read)))
	// Output:
	// read: <nil>
	// write: not_granted
	// read: revoked
}

func ExampleNewContext() {
	docs, web := allowlist.MustHosts("https://docs.example.com"), sink.NewHTTP()

	// A framework passes this tool nothing but a context.
	tool := func(ctx context.Context) error {
		return capability.FromContext(ctx).Check(web.AllowGet(docs))
	}

	ctx := capability.NewContext(context.Background(), capability.New(web.AllowGet(docs)))
	fmt.Println(tool(ctx))
	fmt.Println(sinksafe.Code(tool(context.Background())))
	// Output:
	// <nil>
	// not_granted
}
