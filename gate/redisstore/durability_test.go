package redisstore_test

import (
	"net"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/redisstore"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/internal/test/redistest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func shopOn(store gate.Store) *gatetest.Shop {
	return gatetest.NewShop(gatetest.Policy, gate.WithStore(store), gate.WithSuspension())
}

// refusalOn returns why a call that needs the store was refused.
func refusalOn(t *testing.T, s *gatetest.Shop) string {
	t.Helper()
	return testenv.Refused(t, s.Try("refund", `{"cents":1}`).Err, sinksafe.CodeUnavailable).Detail
}

func TestWhatWasSpentStaysSpentThroughAKill(t *testing.T) {
	server := redistest.Start(t, redistest.Durable...)
	s := shopOn(redisstore.New(server.Connect(), ""))
	used, unused := *s.Try("send", `{"n":1}`).Pending, *s.Try("send", `{"n":2}`).Pending
	require.Empty(t, s.Resume(t.Context(), s.Alice, used, true).Code)
	require.Empty(t, s.Try("refund", `{"cents":1000}`).Code)

	server.Restart(redistest.Durable...)
	assert.Equal(t, sinksafe.CodeNotApproved, s.Resume(t.Context(), s.Alice, used, true).Code)
	assert.Equal(t, sinksafe.CodeOverBudget, s.Try("refund", `{"cents":1}`).Code)
	assert.Empty(t, s.Resume(t.Context(), s.Alice, unused, true).Code)

	server.Restart()
	assert.Contains(t, refusalOn(t, s), "appendonly", "the settings are read again")
}

func TestAServerThatCanForgetIsRefused(t *testing.T) {
	for _, c := range []struct {
		name     string
		settings []string
		named    string
	}{
		{"no persistence", nil, "appendonly"},
		{"snapshots only", []string{"--save", "1 1"}, "appendonly"},
		{"a sync each second", []string{"--appendonly", "yes"}, "appendfsync"},
		{"no sync during a rewrite", slices.Concat(redistest.Durable, []string{"--no-appendfsync-on-rewrite", "yes"}), "no-appendfsync-on-rewrite"},
		{"eviction", slices.Concat(redistest.Durable, []string{"--maxmemory", "100mb", "--maxmemory-policy", "volatile-lru"}), "maxmemory-policy"},
		{"settings that cannot be read", slices.Concat(redistest.Durable, []string{"--rename-command", "CONFIG", ""}), "CONFIG GET"},
	} {
		t.Run(c.name, func(t *testing.T) {
			client := redistest.Start(t, c.settings...).Connect()
			store := redisstore.New(client, "")
			s := shopOn(store)
			assert.Contains(t, refusalOn(t, s), c.named)
			assert.Equal(t, sinksafe.CodeUnavailable, s.Try("send", "").Code)
			assert.Zero(t, s.Runs.Load())

			_, err := store.Apply(t.Context(), nil)
			assert.ErrorContains(t, err, c.named, "a program can ask at start-up")
			assert.ErrorContains(t, err, "WithUnsafeDataLoss")

			accepting := shopOn(redisstore.New(client, "", redisstore.WithUnsafeDataLoss()))
			assert.Empty(t, accepting.Try("refund", `{"cents":1}`).Code)
		})
	}
}

func freePort(t *testing.T) string {
	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	require.NoError(t, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func TestAServerThatCanFailOverIsRefused(t *testing.T) {
	port := freePort(t)
	primary := redistest.Start(t, slices.Concat(redistest.Durable, []string{"--bind", "127.0.0.1", "--port", port, "--repl-diskless-sync-delay", "0"})...)
	s := shopOn(redisstore.New(primary.Connect(), ""))
	require.Empty(t, s.Try("refund", `{"cents":1}`).Code)

	redistest.Start(t, "--replicaof", "127.0.0.1", port)
	require.Eventually(t, func() bool { return s.Try("refund", `{"cents":0}`).IsError }, time.Minute, 10*time.Millisecond)
	assert.Contains(t, refusalOn(t, s), "replica")

	ring := redis.NewRing(&redis.RingOptions{})
	defer ring.Close()
	assert.Contains(t, refusalOn(t, shopOn(redisstore.New(ring, ""))), "Ring")
}

func TestACluster(t *testing.T) {
	port := freePort(t)
	node := redistest.Start(t, slices.Concat(redistest.Durable, []string{"--bind", "127.0.0.1", "--port", port, "--cluster-enabled", "yes", "--cluster-port", freePort(t), "--cluster-announce-ip", "127.0.0.1"})...).Connect()
	require.NoError(t, node.Do(t.Context(), "CLUSTER", "ADDSLOTSRANGE", 0, 16383).Err())
	cluster := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{"127.0.0.1:" + port}})
	defer cluster.Close()

	s := shopOn(redisstore.New(cluster, "shop"))
	require.Eventually(t, func() bool { return !s.Try("refund", `{"cents":1000}`).IsError }, time.Minute, 50*time.Millisecond)
	assert.Equal(t, sinksafe.CodeOverBudget, s.Try("refund", `{"cents":1}`).Code)
}
