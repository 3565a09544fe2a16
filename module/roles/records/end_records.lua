-- Deletes the records of sessions that said goodbye, and leaves tombstones against late writes.
-- KEYS: for each, the record and its tombstone.
-- ARGV: the notice channel and the holder's field; then for each, the claim, the holder, and the
--       tombstone's TTL or 0. An anonymous claim ends whatever that holder had when it was heard.
-- Gives for each 1 if it was deleted, 0 if not, or the claim of a holder that was heard later.
-- luacheck: read globals call sub ANONYMOUS stamp session heard writer is_among remember read tell_previous
-- luacheck: read globals is_wrong_type

-- An old server changes the holder and leaves our claim. A control node's id begins like its writer.
local function is_overwritten(owner, holder, own_holder)
  return not holder or (holder ~= own_holder and sub(holder, 1, 6) ~= sub(writer(owner), 1, 6))
end

local function is_ended_by(claim, own_holder, owner, past, holder)
  local name = session(claim)
  if name == ANONYMOUS and holder == own_holder then return true end
  if not owner or is_overwritten(owner, holder, own_holder) then return false end
  if name == session(owner) and name ~= ANONYMOUS then return true end
  return stamp(owner) < stamp(claim) and not is_among(past, name)
end

local function bury(tombstone_key, claim, ttl, owner, past)
  local before = owner or call('GET', tombstone_key)
  local highest, name = stamp(claim), session(claim)
  if before then
    if stamp(before) > highest then highest = stamp(before) end
    if not owner then past = sub(before, 33) end
    if name == ANONYMOUS and not owner then
      name = session(before)
    elseif name ~= ANONYMOUS and name ~= session(before) then
      past = remember(past, session(before), not owner)
    end
  end
  if highest ~= ANONYMOUS or name ~= ANONYMOUS then call('SET', tombstone_key, highest .. name .. past, 'PX', ttl) end
end

local function finish(key, tombstone_key, claim, own_holder, ttl)
  local failure, owner, past, holder = read(key)
  if failure then return is_wrong_type(failure) and 0 or failure end
  local ends = is_ended_by(claim, own_holder, owner, past, holder)
  if ends and owner and session(claim) == ANONYMOUS and heard(owner) > heard(claim) then return owner end
  if ends then call('DEL', key) end
  if ends and owner then tell_previous(key, owner, claim) end
  if ttl ~= '0' and (ends or not owner) then
    bury(tombstone_key, claim, ttl, owner, past)
  elseif ttl ~= '0' and session(claim) ~= ANONYMOUS then
    redis.pcall('HSET', key, 'Past', remember(past, session(claim), true))
  end
  return ends and 1 or 0
end

local results = {}
for item = 1, #KEYS / 2 do
  results[item] = finish(KEYS[2 * item - 1], KEYS[2 * item], ARGV[3 * item], ARGV[3 * item + 1], ARGV[3 * item + 2])
end
return results
