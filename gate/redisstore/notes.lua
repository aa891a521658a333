-- Returns the notes of the counters in the index KEYS[1]; see counters.lua.

local notes = {}
for _, counter in ipairs(redis.call('ZRANGE', KEYS[1], 0, -1)) do
	local note = redis.call('GET', counter .. ':note')
	if note and redis.call('EXISTS', counter) == 1 then -- the index can outlast a counter
		notes[#notes + 1] = note
	end
end
return notes
