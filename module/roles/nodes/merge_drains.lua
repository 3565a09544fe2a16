-- KEYS: the drains. ARGV: their TTL; then a score and a node for each that we know better, if any.
-- Gives them all.

for at = 2, #ARGV, 2 do
  redis.call('ZADD', KEYS[1], 'GT', ARGV[at], ARGV[at + 1])
  redis.call('PEXPIRE', KEYS[1], ARGV[1])
end
return redis.call('ZRANGE', KEYS[1], 0, -1, 'WITHSCORES')
