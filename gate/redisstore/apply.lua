-- Grants all of the claims or none. It returns the index of the first that fails, or one of
-- these. It writes nothing until every check has passed.
local GRANTED, SHARE_FULL, EVICTED, NOT_PERSISTENT = -1, -2, -3, -4

local BYTES_PER_KEY = 512 -- with its entry in a share, rounded up
local MAX_SHARE = 5000000 -- 1,000 calls a second keep 3.6 million ids and 600,000 receipts
local SWEEP_STEP = 256 -- so that no request pays for an idle hour

-- info returns a reader of one section's fields, which are nil if the user may not run INFO.
local function info(section)
	local text = redis.pcall('INFO', section)
	return function(field)
		if type(text) ~= 'string' then
			return nil
		end
		return string.match(text, '\n' .. field .. ':([%w-]+)')
	end
end

-- free_bytes returns what the server has left, as far as it tells.
local function free_bytes(memory)
	local total = tonumber(memory('maxmemory') or 0)
	if total == 0 then
		total = tonumber(memory('total_system_memory') or 0)
	end
	if total == 0 then
		return MAX_SHARE * BYTES_PER_KEY
	end
	return total - tonumber(memory('used_memory'))
end

local function held_in(share)
	return redis.call('ZCOUNT', share, '(' .. whole(now), '+inf')
end

-- has_room lets an owner hold as much as is free, so that whoever holds little finds room. The
-- owner's earlier notes are each taken to be as large as the new one.
local function has_room(claim, free)
	if held_in(claim.share) >= math.min(MAX_SHARE, free / BYTES_PER_KEY) then
		return false
	end
	return claim.note == '' or (held_in(claim.note_share) + 1) * #claim.note <= free
end

local function sweep(share)
	local ended = math.min(redis.call('ZCOUNT', share, '-inf', whole(now)), SWEEP_STEP)
	if ended > 0 then
		redis.call('ZREMRANGEBYRANK', share, 0, ended - 1)
	end
end

-- A client that has lost a reply sends the request again.
local earlier = redis.call('GET', receipt)
if earlier == WITHDRAWN then
	return redis.error_reply('ERR the request was withdrawn')
elseif earlier then
	return GRANTED
end

local memory = info('memory')
if tonumber(info('stats')('evicted_keys') or 0) > 0 and memory('maxmemory_policy') ~= 'noeviction' then
	return EVICTED
end
if ARGV[2] == '1' and info('persistence')('aof_enabled') == '0' then
	return NOT_PERSISTENT
end

local sums, writes = {}, false
for i, claim in ipairs(claims) do
	local sum = (sums[claim.counter] or value_of(claim.counter)) + claim.amount
	if sum < claim.min or sum > claim.max then
		return i - 1
	end
	sums[claim.counter] = sum
	writes = writes or claim.amount ~= 0
end
if not writes then
	return GRANTED
end

local free = free_bytes(memory)
for _, claim in ipairs(claims) do
	if claim.amount > 0 and not has_room(claim, free) then
		return SHARE_FULL
	end
end

-- The receipt holds when each counter ends, for a withdrawal.
local ends = {}
for i, claim in ipairs(claims) do
	local left = redis.call('PTTL', claim.counter)
	if left < 0 then
		left = claim.ttl
	end
	ends[i] = whole(now + left)
end
redis.call('SET', receipt, cjson.encode(ends), 'PX', receipt_ttl)
enter(claims[1].share, receipt, receipt_ttl)

for _, claim in ipairs(claims) do
	sweep(claim.share)
	if claim.note ~= '' then
		sweep(claim.note_share)
		sweep(noted)
	end
	set(claim, sums[claim.counter], claim.ttl)
end
return GRANTED
