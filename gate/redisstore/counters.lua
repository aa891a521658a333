-- What the scripts that write share.
--
-- KEYS[1] is the request's receipt, and ARGV[1] how long that is kept. ARGV[2] is "1" if the
-- server must keep every write. KEYS[2] is the index of the counters that have notes. Each claim
-- then has two keys, its counter and its owner's share, and five arguments. A counter's note, and
-- the share of an owner's notes, are under those keys with a suffix. All times are in milliseconds.

local receipt, receipt_ttl = KEYS[1], tonumber(ARGV[1])
local noted = KEYS[2] -- a sorted set of counters, scored by when each ends
local WITHDRAWN = 'withdrawn' -- the receipt of a request that must have no effect

local claims = {}
for i = 1, (#KEYS - 2) / 2 do
	local keys_before = 2 + 2 * (i - 1)
	local args_before = 2 + 5 * (i - 1)
	claims[i] = {
		counter = KEYS[keys_before + 1],
		note_key = KEYS[keys_before + 1] .. ':note',
		share = KEYS[keys_before + 2],
		note_share = KEYS[keys_before + 2] .. ':notes',
		amount = tonumber(ARGV[args_before + 1]),
		min = tonumber(ARGV[args_before + 2]),
		max = tonumber(ARGV[args_before + 3]),
		ttl = tonumber(ARGV[args_before + 4]),
		note = ARGV[args_before + 5],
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

-- add puts a member in a sorted set, scored by when it ends. The set lasts as long as its last member.
local function add(sorted_set, member, ttl)
	redis.call('ZADD', sorted_set, whole(now + ttl), member)
	if redis.call('PTTL', sorted_set) < ttl then
		redis.call('PEXPIRE', sorted_set, whole(ttl))
	end
end

-- A share is a sorted set of the hashes of an owner's keys.
local function enter(share, key, ttl)
	add(share, redis.sha1hex(key), ttl)
end

-- list_note gives a new counter its claim's note, or else one that unlist_note has left.
local function list_note(claim, ttl)
	if claim.note ~= '' then
		redis.call('SET', claim.note_key, claim.note)
	end
	if redis.call('PEXPIRE', claim.note_key, whole(ttl)) == 1 then
		add(noted, claim.counter, ttl)
		enter(claim.note_share, claim.counter, ttl)
	end
end

-- unlist_note leaves the note itself for as long as a withdrawal could bring its counter back.
local function unlist_note(claim)
	if redis.call('ZREM', noted, claim.counter) == 0 then
		return
	end
	redis.call('ZREM', claim.note_share, redis.sha1hex(claim.counter))
	if redis.call('PTTL', claim.note_key) > receipt_ttl then
		redis.call('PEXPIRE', claim.note_key, receipt_ttl)
	end
end

-- set gives a claim's counter a value. The time to live and the note count only for a new counter.
local function set(claim, value, ttl)
	if value == 0 then
		redis.call('DEL', claim.counter)
		redis.call('ZREM', claim.share, redis.sha1hex(claim.counter))
		unlist_note(claim)
	elseif redis.call('EXISTS', claim.counter) == 1 then
		redis.call('SET', claim.counter, whole(value), 'KEEPTTL')
	else
		redis.call('SET', claim.counter, whole(value), 'PX', whole(ttl))
		enter(claim.share, claim.counter, ttl)
		list_note(claim, ttl)
	end
end
