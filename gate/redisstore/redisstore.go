// Package redisstore keeps a gate's budgets and approvals in Redis or Valkey, for replicas
// to share.
//
//	g, err := gate.New(policy, tools, gate.WithStore(redisstore.New(client, "shop")))
//
// A lost key is a fresh budget, so the server must keep its keys. Once it has evicted any,
// the store fails until maxmemory-policy is noeviction; it cannot tell where INFO is denied.
// A restart without persistence, or a failover to a replica that lags, forgets what was spent.
package redisstore

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/sinksafe/sinksafe/gate"
)

// apply has four arguments for each key: amount, min, max, and the time to live in
// milliseconds. It writes nothing until every claim has passed.
var apply = redis.NewScript(`
local function reports(section, pattern)
	local text = redis.pcall('INFO', section)
	return type(text) == 'string' and string.find(text, pattern)
end
if reports('stats', '\nevicted_keys:[1-9]') and not reports('memory', '\nmaxmemory_policy:noeviction') then
	return redis.error_reply('ERR the server has evicted keys, and so perhaps budgets; set maxmemory-policy to noeviction')
end
local sums = {}
for i, key in ipairs(KEYS) do
	local sum = (sums[key] or tonumber(redis.call('GET', key) or 0)) + tonumber(ARGV[4*i-3])
	if sum < tonumber(ARGV[4*i-2]) or sum > tonumber(ARGV[4*i-1]) then return i - 1 end
	sums[key] = sum
end
for i, key in ipairs(KEYS) do
	local sum = string.format('%.0f', sums[key])
	if sums[key] == 0 then
		redis.call('DEL', key)
	elseif redis.call('EXISTS', key) == 1 then
		redis.call('SET', key, sum, 'KEEPTTL')
	else
		redis.call('SET', key, sum, 'PX', ARGV[4*i])
	end
end
return -1`)

type store struct {
	client redis.Scripter
	prefix string
}

// New returns a store whose keys start with "sinksafe:1:{ns-NAMESPACE}:", and so are in one
// slot of a cluster. Gates with the same namespace share their state. Keys hold hashes and
// counts, and no argument or name.
//
// Give the client ContextTimeoutEnabled, or a stalled server holds a call until ReadTimeout.
// If the client retries a request whose answer was lost, a budget may be charged twice,
// and a call refused; it is never charged less.
func New(client redis.Scripter, namespace string) gate.Store {
	return store{client, "sinksafe:1:{ns-" + namespace + "}:"}
}

func (s store) Apply(ctx context.Context, claims []gate.Claim) (int, error) {
	var keys []string
	var args []any
	for _, c := range claims {
		keys, args = append(keys, s.prefix+c.Key), append(args, c.Amount, c.Min, c.Max, max(c.TTL.Milliseconds(), 1))
	}
	return apply.Run(ctx, s.client, keys, args...).Int()
}
