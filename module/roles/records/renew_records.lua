-- Extends records that are still as we wrote them.
-- KEYS: the records. ARGV: the holder's field; then for each, the claim and the TTL. An empty argument
--       comes before the holder that the following records must have, or '' to check none.
-- Gives for each a verdict, or one RENEWED for all.
local RENEWED, NOT_AS_WRITTEN, TAKEN_BY_OLD_SERVER = 0, 1, 2
local call, try, KEYS, ARGV = redis.call, redis.pcall, KEYS, ARGV
local results, at, holder = {}, 2, ''

for item = 1, #KEYS do
  if ARGV[at] == '' then holder, at = ARGV[at + 1], at + 2 end
  local key, result = KEYS[item], RENEWED
  if try('HGET', key, 'Owner') ~= ARGV[at] then
    result = NOT_AS_WRITTEN
  elseif holder ~= '' then
    local stored = call('HGET', key, ARGV[1])
    if stored ~= holder then result = stored and TAKEN_BY_OLD_SERVER or NOT_AS_WRITTEN end
  end
  if result == RENEWED then call('PEXPIRE', key, ARGV[at + 1]) else results[item] = result end
  at = at + 2
end
if not next(results) then return RENEWED end
for item = 1, #KEYS do results[item] = results[item] or RENEWED end
return results
