-- Adds a node's counts and latest calls to the cluster's, once however often it is sent.
-- KEYS: the number of the node's last flush, the day's counts, and then each API's latest calls.
-- ARGV: this flush's number, how long it all lives, the most APIs, the name for any more, and how many calls to keep;
--       then for each API, its name, four counts, the number of its calls, and each call's time and description.
local call, KEYS, ARGV = redis.call, KEYS, ARGV
local COUNTS, LIFE, KINDS = KEYS[2], ARGV[2], {'s', 'f', 'c', 'w'}

if (tonumber(call('GET', KEYS[1])) or 0) >= tonumber(ARGV[1]) then return 0 end
call('SET', KEYS[1], ARGV[1], 'PX', 3600000)

local at = 6
for index = 3, #KEYS do
  local api, last = ARGV[at], at + 5 + 2 * ARGV[at + 5]
  local is_known = call('ZSCORE', COUNTS, 's' .. api)
  local has_room = is_known or call('ZCARD', COUNTS) < #KINDS * ARGV[3]
  for kind = 1, #KINDS do
    if ARGV[at + kind] ~= '0' or not is_known then
      call('ZINCRBY', COUNTS, ARGV[at + kind], KINDS[kind] .. (has_room and api or ARGV[4]))
    end
  end
  if has_room and last > at + 5 then
    call('ZADD', KEYS[index], unpack(ARGV, at + 6, last))
    call('ZREMRANGEBYRANK', KEYS[index], 0, -1 - ARGV[5])
    call('PEXPIRE', KEYS[index], LIFE)
  end
  at = last + 1
end
call('PEXPIRE', COUNTS, LIFE)
return 1
