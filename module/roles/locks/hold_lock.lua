-- Acquires, renews, releases or reads a lock. A fence is above the last one and no lower than the clock's
-- microseconds, so fences keep rising when Redis has lost the key.
-- KEYS: the lock. ARGV: the action, the owner, its fence, the TTL.
-- Gives 1 if the action took effect, else 0; then the last holder, its fence and the time that it has left.

-- luacheck: read globals call time now whole
local MEMORY_MS = 24 * 3600 * 1000
local action, caller, ttl = ARGV[1], ARGV[2], tonumber(ARGV[4])
local micros = time[1] * 1000000 + time[2]
local stored = call('HMGET', KEYS[1], 'owner', 'fence', 'expiry')
local owner, fence, expiry = stored[1] or '', tonumber(stored[2]) or 0, tonumber(stored[3]) or 0
local is_held, is_callers = now < expiry, owner == caller and fence == tonumber(ARGV[3])

local done = action == 'acquire' and (not is_held or owner == caller)
  or action == 'renew' and is_held and is_callers
  or action == 'release' and is_callers
if done then
  if action == 'acquire' and not is_held then owner, fence = caller, math.max(fence + 1, micros) end
  expiry = action == 'release' and 0 or now + ttl
  call('HSET', KEYS[1], 'owner', owner, 'fence', whole(fence), 'expiry', whole(expiry))
  call('PEXPIRE', KEYS[1], ttl + MEMORY_MS)
end
return {done and 1 or 0, owner, fence, math.max(expiry - now, 0)}
