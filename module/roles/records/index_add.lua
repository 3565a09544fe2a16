-- KEYS: the index. ARGV: its TTL, the fence, the empty member; then 0 and a member for each.
-- Gives 0 if the index did not exist.

local existed = redis.call('PEXPIRE', KEYS[1], ARGV[1])
redis.call('ZADD', KEYS[1], 'LT', unpack(ARGV, 2))
if existed == 0 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
return existed
