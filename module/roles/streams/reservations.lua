-- Shared by the placement scripts. Each node has a sorted set of the streams reserved on it, scored by when
-- the reservation lapses, and negated once the stream is there. So those from MINUS_NOW to NOW have lapsed.
-- luacheck: no unused, read globals now whole

-- Redis would print these numbers anew for each command, which is slow.
local NOW, MINUS_NOW = whole(now), whole(-now)
