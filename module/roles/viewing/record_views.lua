-- Adds to the record of who watched.
-- KEYS: the record. ARGV: its length and its TTL; then each entry.

for at = 3, #ARGV do redis.call('XADD', KEYS[1], '*', 'v1', ARGV[at]) end
redis.call('XTRIM', KEYS[1], 'MAXLEN', ARGV[1])
return redis.call('PEXPIRE', KEYS[1], ARGV[2])
