-- Lists nodes in the directory, which spares the others a scan, and drops those that have expired.
-- KEYS: the directory. ARGV: the nodes' TTL, and their keys.

-- luacheck: read globals call now
local ttl = tonumber(ARGV[1])
for at = 2, #ARGV do call('ZADD', KEYS[1], now + ttl, ARGV[at]) end
call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
if call('PTTL', KEYS[1]) < ttl then call('PEXPIRE', KEYS[1], ARGV[1]) end
return 0
