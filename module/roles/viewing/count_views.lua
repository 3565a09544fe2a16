-- Keeps each viewer's playbacks in a sorted set, scored by when they lapse.
-- KEYS: for each item, the viewer's set. ARGV: the TTL, and the cap or 0; then for each item, the playback
-- and whether it is on (1) or has ended (0).
-- Gives for each REFUSED, KNOWN or NEW.
-- luacheck: read globals call now whole
local REFUSED, KNOWN, NEW = 0, 1, 2
local ttl, cap = ARGV[1], tonumber(ARGV[2])
local NOW, LAPSE = whole(now), whole(now + ttl)

local function count(set, view, is_on)
  if not is_on then
    call('ZREM', set, view)
    return KNOWN
  end
  call('ZREMRANGEBYSCORE', set, '-inf', NOW)
  if cap > 0 and not call('ZSCORE', set, view) and call('ZCOUNT', set, NOW, '+inf') >= cap then return REFUSED end
  local added = call('ZADD', set, LAPSE, view)
  call('PEXPIRE', set, ttl)
  return added == 1 and NEW or KNOWN
end

local results = {}
for item, set in ipairs(KEYS) do results[item] = count(set, ARGV[1 + 2 * item], ARGV[2 + 2 * item] == '1') end
return results
