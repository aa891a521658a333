-- Undoes a request whose reply never came, and whose call the gate has therefore refused.
-- If the request has yet to arrive, the receipt will stop it.

local earlier = redis.call('GET', receipt)
redis.call('SET', receipt, WITHDRAWN, 'PX', receipt_ttl)
if not earlier or earlier == WITHDRAWN then
	return 0
end

local ends = cjson.decode(earlier)
for i = #claims, 1, -1 do
	local claim = claims[i]
	local left = tonumber(ends[i]) - now
	if left > 0 then -- a later window owes this request nothing
		set(claim, math.max(value_of(claim.counter) - claim.amount, 0), left)
	end
end
return 0
