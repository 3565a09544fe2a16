-- Shared by the placement scripts. Each node has a sorted set of the streams reserved on it, scored by when
-- the reservation lapses, and negated once the stream is there. So those from MINUS_NOW to NOW have lapsed.
-- luacheck: no unused
local call = redis.call
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
-- Redis would print these numbers anew for each command, which is slow.
local NOW, MINUS_NOW = string.format('%d', now), string.format('%d', -now)
