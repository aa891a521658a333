package otelgate_test

import (
	"context"
	"fmt"
	"log/slog"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/otelgate"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

func Example() {
	type Refund struct {
		Cents int `json:"cents" validate:"min=1"`
	}
	pay := func(context.Context, Refund) (string, error) { return "done", nil }
	refund := gate.Of(sink.NewTool("refund", schema.MustFor[Refund](), pay), "Refunds an order.")
	policy := gate.MustPolicy(gate.Allow("refund").When(gate.AtMost("cents", 10_000)))

	// With no option, New uses the global providers.
	spans := tracetest.NewSpanRecorder()
	telemetry := otelgate.New(otelgate.WithTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))))
	g := gate.Must(policy, []gate.Tool{refund}, gate.WithObserver(telemetry), gate.WithLogger(slog.New(slog.DiscardHandler)))

	ctx := context.Background()
	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(gate.Permits(refund)...))
	g.Call(ctx, conv, gate.Call{Name: "refund", Arguments: []byte(`{"cents":500}`)})
	g.Call(ctx, conv, gate.Call{Name: "refund", Arguments: []byte(`{"cents":50000}`)})
	g.Call(ctx, conv, gate.Call{Name: "refund_everyone"})

	for _, span := range spans.Ended() {
		fmt.Println(span.Name(), span.Status().Code)
	}
	// Output:
	// execute_tool refund Unset
	// execute_tool refund Error
	// execute_tool _OTHER Error
}
