-- KEYS: the index. ARGV: the fence when this was sent, and the members.
-- Gives 0, and removes nothing, if something that was added later has overtaken it.

if (tonumber(redis.call('ZSCORE', KEYS[1], '')) or 0) < tonumber(ARGV[1]) then return 0 end
redis.call('ZREM', KEYS[1], unpack(ARGV, 2))
return 1
