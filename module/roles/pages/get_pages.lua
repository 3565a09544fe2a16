-- Gives each page, and lets the caller build it if it is not fresh and nobody else is building it.
-- KEYS: the pages. ARGV: for each, a new lease, how long it holds, and 1 to build in any case.
-- Gives four values for each: 1 if the caller builds, the body, how long that is fresh, and how long a lease holds.
-- luacheck: read globals call now whole

-- A late builder's page is still taken if nothing has happened meanwhile, which the key must outlive it to show.
local LATENESS = 60000

local function get(key, lease, build_ms, is_forced)
  local page =
    redis.pcall('HMGET', key, 'Body', 'FreshUntil', 'StaleUntil', 'Lease', 'LeaseUntil', 'LeasedAt', 'Earlier')
  if page.err then
    call('DEL', key)
    page = {}
  end
  local body = (tonumber(page[3]) or 0) > now and page[1] or false
  local fresh, held = body and (tonumber(page[2]) or 0) - now or 0, (tonumber(page[5]) or 0) - now
  if page[4] == lease then return 1, body, fresh, held end
  if not is_forced and (fresh > 0 or held > 0) then return 0, body, fresh, held end
  -- The builders that were taken over may still finish, or a page that is slow to build would never be stored.
  local earlier = page[4] and page[6] and ' ' .. page[4] .. '@' .. page[6] or ''
  earlier = is_forced and '' or string.sub((page[7] or '') .. earlier, -1000)
  call('HSET', key, 'Lease', lease, 'LeasedAt', whole(now), 'LeaseUntil', whole(now + build_ms),
       'Earlier', earlier)
  if call('PTTL', key) < build_ms + LATENESS then call('PEXPIRE', key, build_ms + LATENESS) end
  return 1, body, fresh, build_ms
end

local results = {}
for item, key in ipairs(KEYS) do
  local at = 4 * item
  results[at - 3], results[at - 2], results[at - 1], results[at] =
    get(key, ARGV[3 * item - 2], tonumber(ARGV[3 * item - 1]), ARGV[3 * item] == '1')
end
return results
