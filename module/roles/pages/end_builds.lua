-- Stores each page, or gives its build up, unless its lease has been ended by another write.
-- KEYS: the pages. ARGV: for each, the lease or nothing, how long it is fresh (0 gives up) and stale, and the body.
-- Gives for each how long the build took, or -1 if the lease has gone.
-- luacheck: read globals call now whole

local function finish(key, lease, fresh_ms, stale_ms, body)
  local held = lease == '' and {lease, now} or redis.pcall('HMGET', key, 'Lease', 'LeasedAt', 'Earlier')
  if held[1] ~= lease then
    local _, found = string.find(held[3] or '', ' ' .. lease .. '@', 1, true)
    if not found or fresh_ms == 0 then return -1 end
    held[2] = string.match(held[3], '^%d+', found + 1)
  end
  if fresh_ms == 0 then
    call('HDEL', key, 'Lease', 'LeasedAt', 'LeaseUntil')
  else
    call('DEL', key)
    call('HSET', key, 'Body', body, 'FreshUntil', whole(now + fresh_ms), 'StaleUntil', whole(now + fresh_ms + stale_ms))
    call('PEXPIRE', key, whole(fresh_ms + stale_ms))
  end
  return math.max(now - held[2], 0)
end

local results = {}
for item, key in ipairs(KEYS) do
  local at = 4 * item
  results[item] = finish(key, ARGV[at - 3], tonumber(ARGV[at - 2]), tonumber(ARGV[at - 1]), ARGV[at])
end
return results
