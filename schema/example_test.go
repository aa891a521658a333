package schema_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/schema"
)

func ExampleFor() {
	type Refund struct {
		Order  string `json:"order" pattern:"ORD-[0-9]{4}"`
		Cents  int    `json:"cents" validate:"min=1,max=5000"`
		Reason string `json:"reason,omitempty" validate:"omitempty,oneof=damaged late"`
	}
	refunds, err := schema.For[Refund]()
	if err != nil {
		log.Fatal(err)
	}

	for _, arguments := range []string{
		`{"order":"ORD-1001","cents":400,"reason":"late"}`,
		`{"order":"ORD-1001","cents":900000}`,
		`{"order":"ORD-1001","cents":400,"approved":true}`,
	} {
		valid, err := refunds.Parse([]byte(arguments))
		if err != nil {
			fmt.Println("refused:", err)
			continue
		}
		fmt.Printf("%+v\n", valid.Value())
	}
	// Output:
	// {Order:ORD-1001 Cents:400 Reason:late}
	// refused: correct this field: cents: must be at most 5000
	// refused: correct this field: approved: is not a known field (the fields are order, cents, reason)
}

func ExampleCompile() {
	forecast, err := schema.Compile([]byte(`{
		"type": "object",
		"properties": {"days": {"type": "integer", "minimum": 1, "maximum": 7}},
		"required": ["days"]
	}`))
	if err != nil {
		log.Fatal(err)
	}

	for _, arguments := range []string{`{"days": 3}`, `{"days": 365}`} {
		valid, err := forecast.Parse([]byte(arguments))
		if err != nil {
			fmt.Println("refused:", sinksafe.Code(err))
			continue
		}
		fmt.Println(string(valid.Value()))
	}
	// Output:
	// {"days":3}
	// refused: invalid_fields
}

func ExampleSchema_Export() {
	type Forecast struct {
		Days int `json:"days" validate:"min=1,max=7"`
	}
	definition, err := schema.MustFor[Forecast]().Export(schema.Standard)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(definition))
	// Output: {"type":"object","properties":{"days":{"type":"integer","minimum":1,"maximum":7}},"required":["days"],"additionalProperties":false}
}

func ExampleSchema_Retry() {
	type Review struct {
		Stars int `json:"stars" validate:"min=1,max=5"`
	}
	// This stands in for a model, which gets it right once it is told what was wrong.
	ask := func(_ context.Context, feedback string) ([]byte, error) {
		if feedback == "" {
			return []byte(`{"stars":11}`), nil
		}
		fmt.Println("feedback:", feedback)
		return []byte(`{"stars":5}`), nil
	}

	valid, err := schema.MustFor[Review]().Retry(context.Background(), 3, ask, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(valid.Value().Stars, "stars")
	// Output:
	// feedback: correct this field: stars: must be at most 5
	// 5 stars
}
