-- KEYS: the records. ARGV: the fields to read.
-- Gives for each its values followed by its PTTL, or 0 if it is missing or is no hash.

local call, pcall_, KEYS, ARGV = redis.call, redis.pcall, KEYS, ARGV
local results, last = {}, #ARGV + 1
for item = 1, #KEYS do
  local key = KEYS[item]
  local ttl, result = call('PTTL', key), 0
  if ttl ~= -2 then
    result = pcall_('HMGET', key, unpack(ARGV))
    if not result.err then
      result[last] = ttl
    elseif string.sub(result.err, 1, 9) == 'WRONGTYPE' then
      result = 0
    end
  end
  results[item] = result
end
return results
