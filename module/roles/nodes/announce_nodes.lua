-- Lists nodes in the directory, which spares the others a scan, and drops those that have expired.
-- KEYS: the directory. ARGV: the nodes' TTL, and their keys.

local time = redis.call('TIME')
local now, ttl = time[1] * 1000 + math.floor(time[2] / 1000), tonumber(ARGV[1])
for at = 2, #ARGV do redis.call('ZADD', KEYS[1], now + ttl, ARGV[at]) end
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
if redis.call('PTTL', KEYS[1]) < ttl then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
return 0
