-- KEYS: the switches. ARGV: their TTL; the score below which they are forgotten, and the least that is wanted
-- back; then a score and a name for each that we know better, if any.
-- Gives how many there are, and those that are wanted.

for at = 4, #ARGV, 2 do redis.call('ZADD', KEYS[1], 'GT', ARGV[at], ARGV[at + 1]) end
if #ARGV > 3 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', '(' .. ARGV[2])
return {redis.call('ZCOUNT', KEYS[1], '-inf', '+inf'),
        redis.call('ZRANGE', KEYS[1], ARGV[3], '+inf', 'BYSCORE', 'WITHSCORES')}
