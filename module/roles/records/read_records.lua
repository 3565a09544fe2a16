-- KEYS: the records. ARGV: the fields to read.
-- Gives for each, in one flat list, its values and then its PTTL. A key of another type has no values.
-- If none is there, as when a crowd asks for streams that are not live yet, it gives only 0.
local call, try, KEYS, ARGV = redis.call, redis.pcall, KEYS, ARGV
local results, width = {}, #ARGV

for item = 1, #KEYS do
  local key, at = KEYS[item], (item - 1) * (width + 1)
  local ttl = call('PTTL', key)
  if item == 1 and ttl == -2 and (#KEYS == 1 or call('EXISTS', unpack(KEYS, 2)) == 0) then return 0 end
  local found = ttl ~= -2 and try(width == 1 and 'HGET' or 'HMGET', key, unpack(ARGV))
  if found and found.err then
    if string.sub(found.err, 1, 9) ~= 'WRONGTYPE' then return found end
    found = false
  end
  for field = 1, width do results[at + field] = found and (width == 1 and found or found[field]) end
  results[at + width + 1] = ttl
end
return results
