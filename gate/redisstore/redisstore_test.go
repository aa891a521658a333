package redisstore_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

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

func TestContract(t *testing.T) {
	server := redistest.Start(t, redistest.Durable...)
	gatetest.Contract(t, redisstore.New(server.Connect(), "a"), redisstore.New(server.Connect(), "a"))
	other := gatetest.NewShop(gatetest.Policy, gate.WithStore(redisstore.New(server.Connect(), "b")))
	assert.Empty(t, other.Try("refund", `{"cents":1000}`).Code, "another namespace has its own budget")
}

func TestAnEvictedBudgetIsNotAFreshOne(t *testing.T) {
	server := redistest.Start(t, redistest.Durable...)
	client := server.Connect()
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

func TestAPrincipalExhaustsOnlyTheirOwnShare(t *testing.T) {
	server := redistest.Start(t, redistest.Durable...)
	client := server.Connect()
	s := gatetest.NewShop(gatetest.Policy, gate.WithStore(redisstore.New(client, "")), gate.WithSuspension())
	require.Equal(t, sinksafe.CodePending, s.Try("send", "").Code)
	used := must.Get(strconv.Atoi(client.InfoMap(t.Context(), "memory").Item("Memory", "used_memory")))
	require.NoError(t, client.ConfigSet(t.Context(), "maxmemory", strconv.Itoa(used+500_000)).Err())

	var r gate.Result
	for range 10_000 {
		r = s.Try("send", "")
		if r.Code != sinksafe.CodePending {
			break
		}
	}
	assert.Contains(t, testenv.Refused(t, r.Err, sinksafe.CodeUnavailable).Detail, "share")

	bob := s.Begin(gate.Identity{Principal: "bob"}, s.Grant)
	for range 20 {
		require.Equal(t, sinksafe.CodePending, s.Call(t.Context(), bob, gate.Call{Name: "send"}).Code)
	}
}

func TestEveryKeyExpiresAndNamesNobody(t *testing.T) {
	client := redistest.Start(t, redistest.Durable...).Connect()
	s := gatetest.NewShop(gatetest.Policy, gate.WithStore(redisstore.New(client, "shop")), gate.WithSuspension())
	s.Call(t.Context(), s.Alice, gate.Call{ID: "1", Name: "refund", Arguments: []byte(`{"cents":5}`)})
	s.Try("send", "")

	keys := client.Keys(t.Context(), "*").Val()
	require.NotEmpty(t, keys)
	for _, key := range keys {
		assert.Regexp(t, `^sinksafe:1:\{ns-shop\}:(noted|[a-z]+:[0-9A-Za-f]+(:notes?)?)$`, key)
		assert.Positive(t, client.PTTL(t.Context(), key).Val(), key)
	}
}

func TestNothingRunsOnceRedisIsDead(t *testing.T) {
	server := redistest.Start(t, redistest.Durable...)
	var shops []*gatetest.Shop
	for range 2 {
		shops = append(shops, gatetest.NewShop(gatetest.Policy, gate.WithStore(redisstore.New(server.Connect(), "")), gate.WithSuspension()))
	}
	pending := *shops[0].Try("send", "{}").Pending
	refund := func(s *gatetest.Shop, i int) gate.Result {
		if s.Runs.Load() >= 10 {
			server.Kill()
		}
		return s.Call(t.Context(), s.Alice, gate.Call{ID: fmt.Sprint(i), Name: "refund", Arguments: []byte(`{"cents":10}`)})
	}
	codes := gatetest.InParallel(shops, func(s *gatetest.Shop, i int) gate.Result {
		time.Sleep(time.Duration(i) * time.Millisecond)
		return refund(s, i)
	})
	server.Kill()
	assert.Equal(t, 200, codes[""]+codes[sinksafe.CodeUnavailable]+codes[sinksafe.CodeOverBudget])
	assert.LessOrEqual(t, codes[""], 100)

	assert.Equal(t, map[string]int{sinksafe.CodeUnavailable: 200}, gatetest.InParallel(shops, refund))
	assert.Equal(t, sinksafe.CodeUnavailable, shops[1].Resume(t.Context(), shops[1].Alice, pending, true).Code)
	assert.EqualValues(t, codes[""], shops[0].Runs.Load()+shops[1].Runs.Load())
}
