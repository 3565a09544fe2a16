-- Shared by the ranking scripts. A board is two sorted sets of names: by duration, and by when it was recorded.
-- ARGV begins with how long an entry lives.
-- luacheck: no unused, read globals call now whole

local function remove(board, times, names)
  if #names == 0 then return end
  call('ZREM', board, unpack(names))
  call('ZREM', times, unpack(names))
end

local function remove_old(board, times)
  repeat
    local old = call('ZRANGE', times, '-inf', whole(now - ARGV[1]), 'BYSCORE', 'LIMIT', 0, 1000)
    remove(board, times, old)
  until #old < 1000
end

