-- Follows reservations to their end.
-- KEYS: for each item, a node's reservations and a stream's reservation, or the first again.
-- ARGV: for each item, what happened and the node's name.
-- Gives for each the number reserved, if it asked.
-- luacheck: read globals call NOW MINUS_NOW

local events = {}

function events.count(set)
  return call('ZCARD', set) - call('ZCOUNT', set, MINUS_NOW, NOW)
end

function events.arrived(set, reservation)
  local lapse = tonumber(call('ZSCORE', set, reservation))
  if lapse and lapse > 0 then call('ZADD', set, -lapse, reservation) end
end

function events.ended(set, reservation, node)
  call('ZREM', set, reservation)
  if call('GET', reservation) == node then call('DEL', reservation) end
end

function events.reported(set)
  call('ZREMRANGEBYSCORE', set, '-inf', NOW)
end

local results = {}
for at = 1, #KEYS, 2 do
  results[#results + 1] = events[ARGV[at]](KEYS[at], KEYS[at + 1], ARGV[at + 1]) or 0
end
return results
