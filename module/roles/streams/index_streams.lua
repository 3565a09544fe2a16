-- Brings the index of live streams up to date, and drops some of those that have expired. After clock.lua.
-- KEYS: the names, their expiries, their viewers.
-- ARGV: for each stream its name, node, viewers and TTL, which is 0 if it has ended.
-- luacheck: read globals call now whole

local names, expiries, audiences = KEYS[1], KEYS[2], KEYS[3]
local change, longest = 0, 1
if call('EXISTS', expiries) == 0 then call('UNLINK', names, audiences) end

local function audience(name)
  local viewers, node = string.match(call('HGET', audiences, name) or '', '^(%d+) (.*)')
  return tonumber(viewers) or 0, node
end

local function drop(name, viewers)
  change = change - viewers
  call('ZREM', names, name)
  call('ZREM', expiries, name)
  call('HDEL', audiences, name)
end

for at = 1, #ARGV, 4 do
  local name, node, viewers, ttl = ARGV[at], ARGV[at + 1], tonumber(ARGV[at + 2]), tonumber(ARGV[at + 3])
  local before, holder = audience(name)
  if ttl > 0 then
    change, longest = change + viewers - before, math.max(longest, ttl)
    call('ZADD', names, 0, name)
    call('ZADD', expiries, whole(now + ttl), name)
    if viewers ~= before or node ~= holder then call('HSET', audiences, name, ARGV[at + 2] .. ' ' .. node) end
  elseif node == holder then -- or it has come up elsewhere since
    drop(name, before)
  end
end

for _, name in ipairs(call('ZRANGE', expiries, '-inf', whole(now), 'BYSCORE', 'LIMIT', 0, 512)) do
  drop(name, (audience(name)))
end

-- The empty field is the sum of the others.
if change ~= 0 then call('HINCRBY', audiences, '', whole(change)) end
for _, key in ipairs(KEYS) do
  if call('PTTL', key) < longest then call('PEXPIRE', key, whole(longest)) end
end
return 0
