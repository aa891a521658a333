-- What both scripts share.
--
-- KEYS[1] is the request's receipt, and ARGV[1] how long that is kept. ARGV[2] is "1" if the
-- server must keep every write. Each claim then has two keys, its counter and its owner's
-- share, and four arguments. All times are in milliseconds.

local receipt, receipt_ttl = KEYS[1], tonumber(ARGV[1])
local WITHDRAWN = 'withdrawn' -- the receipt of a request that must have no effect

local claims = {}
for i = 1, (#KEYS - 1) / 2 do
	claims[i] = {
		counter = KEYS[2 * i],
		share = KEYS[2 * i + 1],
		amount = tonumber(ARGV[4 * i - 1]),
		min = tonumber(ARGV[4 * i]),
		max = tonumber(ARGV[4 * i + 1]),
		ttl = tonumber(ARGV[4 * i + 2]),
	}
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- whole writes a number with all of its digits.
local function whole(n)
	return string.format('%.0f', n)
end

local function value_of(counter)
	return tonumber(redis.call('GET', counter) or 0)
end

-- A share is a sorted set of an owner's keys, scored by when each ends.
local function enter(share, key, ttl)
	redis.call('ZADD', share, whole(now + ttl), redis.sha1hex(key))
	if redis.call('PTTL', share) < ttl then
		redis.call('PEXPIRE', share, whole(ttl))
	end
end

-- set gives a claim's counter a value. The time to live counts only for a new counter.
local function set(claim, value, ttl)
	if value == 0 then
		redis.call('DEL', claim.counter)
		redis.call('ZREM', claim.share, redis.sha1hex(claim.counter))
	elseif redis.call('EXISTS', claim.counter) == 1 then
		redis.call('SET', claim.counter, whole(value), 'KEEPTTL')
	else
		redis.call('SET', claim.counter, whole(value), 'PX', whole(ttl))
		enter(claim.share, claim.counter, ttl)
	end
end
