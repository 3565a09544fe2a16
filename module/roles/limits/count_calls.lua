-- Counts a call against each limit, unless that is used up.
-- KEYS: the counters. ARGV: rules, each a limit, a window and the first counter that it holds for.
-- Gives for each the calls that remain, if any do; or else 1 if it was allowed, the count and the time left.
local call, try, KEYS, ARGV = redis.call, redis.pcall, KEYS, ARGV

local function count_call(key, limit, window)
  local count = try('INCR', key)
  if type(count) == 'table' then
    if not (string.find(count.err, '^WRONGTYPE') or string.find(count.err, 'not an integer')) then return count end
    call('SET', key, 1)
    count = 1
  end
  if count == 1 then call('PEXPIRE', key, window) end
  if count < limit then return limit - count end

  local left = call('PTTL', key)
  if left < 0 or left > tonumber(window) then
    call('PEXPIRE', key, window)
    left = tonumber(window)
  end
  if count == limit then return {1, count, left} end
  return {0, call('DECR', key), left}
end

local results = {}
for at = 1, #ARGV, 3 do
  local limit, window = tonumber(ARGV[at]), ARGV[at + 1]
  for item = tonumber(ARGV[at + 2]), ARGV[at + 5] and ARGV[at + 5] - 1 or #KEYS do
    results[item] = count_call(KEYS[item], limit, window)
  end
end
return results
