package gateway

import (
	"context"
	"log/slog"

	"github.com/redis/go-redis/v9"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/redisstore"
)

// openStore returns the one store of the process, in which budgets outlast every reload.
func openStore(ctx context.Context, wanted *settings.Redis, logger *slog.Logger) (store gate.Store, closeStore func(), err error) {
	if wanted == nil {
		return gate.NewMemoryStore(0), func() {}, nil
	}
	address, err := redis.ParseURL(wanted.URL)
	if err != nil {
		return nil, nil, err
	}
	var opts []redisstore.Option
	if wanted.AllowsDataLoss {
		opts = append(opts, redisstore.WithUnsafeDataLoss())
	}
	client := redis.NewClient(address)
	store = redisstore.New(client, wanted.Namespace, opts...)

	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	if _, err := store.Apply(ctx, nil); err != nil {
		logger.Error("Redis cannot be used, so calls with a budget or an approval are refused until it can", "error", err)
	}
	return store, func() { _ = client.Close() }, nil
}
