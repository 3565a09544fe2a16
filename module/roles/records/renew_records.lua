-- Extends records that are still as we wrote them.
-- KEYS: the records. ARGV: the holder's field; then for each, the claim, the holder and the TTL.
-- Gives for each 0 if it was renewed, 1 if it is missing or has another claim, 2 if an old server took it.

local call, pcall_, KEYS, ARGV = redis.call, redis.pcall, KEYS, ARGV
local HOLDER, results = ARGV[1], {}
for item = 1, #KEYS do
  local key, at = KEYS[item], 3 * item
  local fields = pcall_('HMGET', key, 'Owner', HOLDER)
  if fields[1] ~= ARGV[at - 1] then
    results[item] = 1
  elseif fields[2] ~= ARGV[at] then
    results[item] = fields[2] and 2 or 1
  else
    call('PEXPIRE', key, ARGV[at + 1])
    results[item] = 0
  end
end
return results
