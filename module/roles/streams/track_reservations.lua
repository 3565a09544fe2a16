-- Follows reservations to their end.
-- KEYS: for each item, a node's reservations and a stream's reservation, or the first again.
-- ARGV: for each item, what happened and the node's name.
-- Gives for each the number reserved, if it asked.
-- luacheck: read globals call ARRIVED JUST_ARRIVED count_reserved

local events = {count = count_reserved}

function events.arrived(set, reservation)
  local lapse = tonumber(call('ZSCORE', set, reservation))
  if lapse and lapse < ARRIVED then call('ZADD', set, lapse + ARRIVED, reservation) end
end

function events.ended(set, reservation, node)
  call('ZREM', set, reservation)
  if call('GET', reservation) == node then call('DEL', reservation) end
end

function events.reported(set)
  call('ZREMRANGEBYSCORE', set, JUST_ARRIVED, '+inf')
end

local results = {}
for at = 1, #KEYS, 2 do
  results[#results + 1] = events[ARGV[at]](KEYS[at], KEYS[at + 1], ARGV[at + 1]) or 0
end
return results
