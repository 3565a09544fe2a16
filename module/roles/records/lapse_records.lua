-- Deletes records that a run has left without a goodbye, and picks the one node that is to tell of each.
-- KEYS: for each, the record and its tombstone.
-- ARGV: the notice channel and the holder's field; then for each, a claim whose session marks who is asking,
--       the run, the holder, and the tombstone's TTL. Gives for each 1 if the asker is to tell, and 0 if not.
-- The tombstone has that mark for its session and no stamp of its own, so it keeps no real session away.
-- luacheck: read globals call ANONYMOUS stamp session writer read tell_previous is_wrong_type

local function lapse(key, tombstone_key, mark, run, own_holder, ttl)
  local failure, owner, past, holder = read(key)
  if failure then return is_wrong_type(failure) and 0 or failure end
  local before = call('GET', tombstone_key)
  if owner and writer(owner) == run and holder == own_holder then
    call('DEL', key)
    tell_previous(key, owner, mark)
  elseif owner or holder then
    return 0
  elseif before then
    return session(before) == session(mark) and 1 or 0
  end
  call('SET', tombstone_key, stamp(before or ANONYMOUS) .. session(mark) .. past, 'PX', ttl)
  return 1
end

local results = {}
for item = 1, #KEYS / 2 do
  results[item] = lapse(KEYS[2 * item - 1], KEYS[2 * item], unpack(ARGV, 4 * item - 1, 4 * item + 2))
end
return results
