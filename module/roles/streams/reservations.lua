-- Shared by the placement scripts. Each node has a sorted set of the streams reserved on it, scored
-- by when the reservation lapses, plus ARRIVED once the stream is there.
-- luacheck: no unused

local call = redis.call
local ARRIVED = 1e13
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- Redis would print these numbers anew for each command, which is slow.
local NOW, JUST_ARRIVED, ARRIVED_NOW = string.format('%d', now), '10000000000000', string.format('%d', now + ARRIVED)

local function count_reserved(set)
  return call('ZCOUNT', set, NOW, JUST_ARRIVED) + call('ZCOUNT', set, ARRIVED_NOW, '+inf')
end
