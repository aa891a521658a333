package codec_test

import (
	"context"
	"fmt"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/codec"
	"github.com/sinksafe/sinksafe/sink"
)

func ExampleJSON() {
	format, deser := codec.JSON(codec.WithCodeFence()), sink.NewDeser()
	grant := capability.New(deser.AllowDecode(format))

	for _, answer := range []string{"```json\n{\"role\": \"guest\"}\n```", `{"role": "guest", "role": "admin"}`} {
		doc, err := format.Check([]byte(answer))
		if err != nil {
			fmt.Println("refused:", err)
			continue
		}
		var user struct {
			Role string `json:"role"`
		}
		if err := deser.Decode(context.Background(), grant, doc, &user); err != nil {
			fmt.Println("refused:", err) // the document does not fit the struct
			continue
		}
		fmt.Println(user.Role)
	}
	// Output:
	// guest
	// refused: the JSON has a duplicate key: role: must be given once
}

func ExampleYAML() {
	format := codec.YAML()

	for _, answer := range []string{"replicas: 3", "replicas: !!python/object/apply:os.getpid []"} {
		_, err := format.Check([]byte(answer))
		if err != nil {
			fmt.Println("refused:", err)
			continue
		}
		fmt.Println("accepted:", answer)
	}
	// Output:
	// accepted: replicas: 3
	// refused: YAML line 1: the tag "!!python/object/apply:os.getpid" is not supported; send plain data without tags
}

func ExampleArith() {
	prices, eval := codec.MustArith("net", "count"), sink.NewEval()
	grant := capability.New(eval.AllowEval(prices))

	for _, formula := range []string{"net * count + 4.5", "net; count", "9 ** 9 ** 9"} {
		expr, err := prices.Check(formula)
		if err != nil {
			fmt.Println("refused:", sinksafe.Code(err))
			continue
		}
		value, err := eval.Eval(context.Background(), grant, expr, map[string]float64{"net": 20, "count": 3})
		if err != nil {
			fmt.Println("no value:", sinksafe.Code(err))
			continue
		}
		fmt.Println(value)
	}
	// Output:
	// 64.5
	// refused: unsupported
	// no value: not_finite
}
