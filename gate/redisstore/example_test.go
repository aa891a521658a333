package redisstore_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/redisstore"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

func ExampleNew() {
	client := redis.NewClient(&redis.Options{Addr: "redis.example.com:6379"})
	defer client.Close()

	type Refund struct {
		Cents int `json:"cents" validate:"min=1"`
	}
	refund := sink.NewTool("refund", schema.MustFor[Refund](), func(_ context.Context, r Refund) (string, error) {
		return fmt.Sprintf("refunded %d cents", r.Cents), nil
	})

	// Every replica with this namespace draws on the same budget. The server needs
	// "appendonly yes" and "appendfsync always".
	g, err := gate.New(gate.MustPolicy(
		gate.Allow("refund"),
		gate.Limit(gate.Budget{Name: "daily", Tools: []string{"refund"}, Sum: "cents", Max: 10_000, Window: 24 * time.Hour}),
	), []gate.Tool{gate.Of(refund, "Refunds an order.")}, gate.WithStore(redisstore.New(client, "shop")))
	if err != nil {
		log.Panic(err)
	}

	// With the conversation's id and the call's, a repeat is noticed on any replica.
	conv := g.Begin(gate.Identity{Principal: "alice", Conversation: "chat-17"}, capability.New(refund.AllowCall()))
	result := g.Call(context.Background(), conv, gate.Call{ID: "call-1", Name: "refund", Arguments: []byte(`{"cents":400}`)})
	fmt.Println(result.Content) // a refusal if Redis is down
}
