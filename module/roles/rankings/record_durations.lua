-- KEYS: for each item, its board's two sets.
-- ARGV: how long an entry lives, and the most names on a board; then for each item, the duration and the name.
-- luacheck: read globals call now whole remove remove_old

local results, boards, NOW = {}, {}, whole(now)
for at = 1, #KEYS, 2 do
  local added = redis.pcall('ZADD', KEYS[at], ARGV[at + 2], ARGV[at + 3])
  if type(added) == 'number' then
    call('ZADD', KEYS[at + 1], NOW, ARGV[at + 3])
    boards[KEYS[at]] = KEYS[at + 1]
  end
  results[#results + 1] = added
end

for board, times in pairs(boards) do
  call('PEXPIRE', board, ARGV[1])
  call('PEXPIRE', times, ARGV[1])
  remove_old(board, times)
  local excess = call('ZCARD', board) - ARGV[2]
  if excess > 0 then remove(board, times, call('ZRANGE', board, 0, math.min(excess, 1000) - 1)) end
end
return results
