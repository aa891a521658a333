package redisstore_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/redisstore"
	"github.com/sinksafe/sinksafe/internal/gatetest"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/testenv"
)

// startRedis starts a server that listens only on a socket in a private folder.
func startRedis(t *testing.T) (connect func() *redis.Client, kill func()) {
	dir := must.Get(os.MkdirTemp("", "redis"))
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	socket := filepath.Join(dir, "s")
	server := exec.Command("redis-server", "--port", "0", "--unixsocket", socket, "--dir", dir, "--save", "")
	if err := server.Start(); err != nil {
		testenv.Missing(t, "redis-server is absent: %v", err)
	}
	kill = sync.OnceFunc(func() { _, _ = server.Process.Kill(), server.Wait() })
	t.Cleanup(kill)
	require.Eventually(t, func() bool { _, err := os.Stat(socket); return err == nil }, time.Minute, 10*time.Millisecond)
	return func() *redis.Client {
		client := redis.NewClient(&redis.Options{Network: "unix", Addr: socket, ReadTimeout: time.Minute, MaxRetries: -1, DialerRetries: 1})
		t.Cleanup(func() { _ = client.Close() })
		return client
	}, kill
}

func TestContract(t *testing.T) {
	connect, _ := startRedis(t)
	gatetest.Contract(t, redisstore.New(connect(), "a"), redisstore.New(connect(), "a"))
	other := gatetest.NewShop(gatetest.Policy, gate.WithStore(redisstore.New(connect(), "b")))
	assert.Empty(t, other.Try("refund", `{"cents":1000}`).Code, "another namespace has its own budget")
}

func TestAnEvictedBudgetIsNotAFreshOne(t *testing.T) {
	connect, _ := startRedis(t)
	client := connect()
	set := func(name, value string) { require.NoError(t, client.ConfigSet(t.Context(), name, value).Err()) }
	s := gatetest.NewShop(gatetest.Policy, gate.WithStore(redisstore.New(client, "")))
	set("maxmemory-policy", "volatile-lru")
	assert.Empty(t, s.Try("refund", `{"cents":1000}`).Code, "nothing has been lost yet")

	set("maxmemory", "1")
	require.Eventually(t, func() bool { return client.DBSize(t.Context()).Val() == 0 }, time.Minute, 10*time.Millisecond)
	set("maxmemory", "0")
	r := testenv.Refused(t, s.Try("refund", `{"cents":1000}`).Err, sinksafe.CodeUnavailable)
	assert.Contains(t, r.Detail, "noeviction")

	set("maxmemory-policy", "noeviction")
	assert.Empty(t, s.Try("refund", `{"cents":1}`).Code)
	require.NoError(t, client.ACLSetUser(t.Context(), "default", "-info").Err())
	assert.Empty(t, s.Try("refund", `{"cents":1}`).Code, "a user who may not ask")
}

// What a release has stored, later ones must read.
func TestStoredForm(t *testing.T) {
	connect, _ := startRedis(t)
	client := connect()
	gatetest.NewShop(gatetest.Policy, gate.WithStore(redisstore.New(client, "shop"))).Try("refund", `{"cents":12.5}`)
	const key = "sinksafe:1:{ns-shop}:budget:e8541d179405f7cec905a1cf754f50a7a3c6ca637f74da3e119c1b2fb1f8adac"
	assert.Equal(t, []string{key}, client.Keys(t.Context(), "*").Val())
	assert.Equal(t, "125000", client.Get(t.Context(), key).Val())
}

func TestNothingRunsOnceRedisIsDead(t *testing.T) {
	connect, kill := startRedis(t)
	var shops []*gatetest.Shop
	for range 2 {
		shops = append(shops, gatetest.NewShop(gatetest.Policy, gate.WithStore(redisstore.New(connect(), "")), gate.WithSuspension()))
	}
	pending := *shops[0].Try("send", "{}").Pending
	refund := func(s *gatetest.Shop, i int) gate.Result {
		if s.Runs.Load() >= 10 {
			kill()
		}
		return s.Call(t.Context(), s.Alice, gate.Call{ID: fmt.Sprint(i), Name: "refund", Arguments: []byte(`{"cents":10}`)})
	}
	codes := gatetest.InParallel(shops, func(s *gatetest.Shop, i int) gate.Result {
		time.Sleep(time.Duration(i) * time.Millisecond)
		return refund(s, i)
	})
	kill()
	assert.Equal(t, 200, codes[""]+codes[sinksafe.CodeUnavailable]+codes[sinksafe.CodeOverBudget])
	assert.LessOrEqual(t, codes[""], 100)

	assert.Equal(t, map[string]int{sinksafe.CodeUnavailable: 200}, gatetest.InParallel(shops, refund))
	assert.Equal(t, sinksafe.CodeUnavailable, shops[1].Resume(t.Context(), shops[1].Alice, pending, true).Code)
	assert.EqualValues(t, codes[""], shops[0].Runs.Load()+shops[1].Runs.Load())
}
