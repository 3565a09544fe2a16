-- KEYS: a board's two sets. ARGV: how long an entry lives, the least and the most duration, and a limit.
-- Gives how many lie between the two, and the slowest of those as names and durations.
-- luacheck: read globals call remove_old

remove_old(KEYS[1], KEYS[2])
return {
  call('ZCOUNT', KEYS[1], ARGV[2], ARGV[3]),
  call('ZRANGE', KEYS[1], ARGV[3], ARGV[2], 'BYSCORE', 'REV', 'LIMIT', 0, ARGV[4], 'WITHSCORES'),
}
