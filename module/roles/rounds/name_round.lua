-- Gives a round its name, unless another has ever had it. Without an entry to add, it only judges.
-- KEYS: every round, and those that have not retired.
-- ARGV: the name, the entry or nothing, and the limits of those two sets.
-- Gives the kind of refusal; or else how many replicas there are.

local call, entry = redis.call, ARGV[2]
local held = call('ZRANGE', KEYS[1], '[' .. ARGV[1] .. '\n', '(' .. ARGV[1] .. '\v', 'BYLEX', 'LIMIT', 0, 1)[1]
if held and held ~= entry then return 'taken' end
if not held and call('ZCARD', KEYS[1]) >= tonumber(ARGV[3]) then return 'too_many' end
if not held and call('ZCARD', KEYS[2]) >= tonumber(ARGV[4]) then return 'too_many_live' end
if entry == '' then return tonumber(string.match(call('INFO', 'replication'), 'connected_slaves:(%d+)')) end

call('ZREM', KEYS[1], entry) -- WAIT needs a write, also after a repeat
call('ZADD', KEYS[1], 0, entry)
call('ZADD', KEYS[2], 0, entry)
return 0
