-- Goes before the scripts that write records, and adds them all to an index, which must exist.
-- KEYS begins with the index. ARGV begins with the fence, and how much of a key comes before its member.
-- It takes those off. Without the index it gives NO_INDEX, and nothing is written.
do
  local NO_INDEX = 7
  local remove, sub, KEYS = table.remove, string.sub, KEYS
  local index, fence, start = remove(KEYS, 1), remove(ARGV, 1), remove(ARGV, 1) + 1
  if redis.call('EXISTS', index) == 0 then return NO_INDEX end
  local members = {unpack(KEYS)}
  for at = 1, #KEYS, 2 do members[at], members[at + 1] = '0', sub(KEYS[at], start) end
  redis.call('ZADD', index, 'LT', fence, '', unpack(members))
end
