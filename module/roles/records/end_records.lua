-- Deletes the records of sessions that said goodbye, and leaves tombstones against late writes.
-- KEYS: for each, the record and its tombstone.
-- ARGV: the notice channel and the holder's field; then for each, the claim, the holder, and the
--       tombstone's TTL. An anonymous claim ends whatever that holder had when it was heard.
-- Gives for each KEPT, ABSENT, {REMOVED, its holder} or {HEARD_LATER, its claim}.
-- luacheck: read globals call sub ANONYMOUS stamp session heard is_among remember read tell_previous
-- luacheck: read globals writer is_wrong_type
local KEPT, REMOVED, ABSENT, HEARD_LATER = 0, 1, 2, 3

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
  if failure then return is_wrong_type(failure) and KEPT or failure end
  local ends, name = is_ended_by(claim, own_holder, owner, past, holder), session(claim)
  if ends and owner and name == ANONYMOUS and heard(owner) > heard(claim) then return {HEARD_LATER, owner} end
  if ends then call('DEL', key) end
  if ends and owner then tell_previous(key, owner, claim) end
  if ends or not owner then
    bury(tombstone_key, claim, ttl, owner, past)
  elseif name ~= ANONYMOUS then
    redis.pcall('HSET', key, 'Past', remember(past, name, true))
  end
  return ends and {REMOVED, holder} or holder and KEPT or ABSENT
end

local results = {}
for item = 1, #KEYS / 2 do
  results[item] = finish(KEYS[2 * item - 1], KEYS[2 * item], ARGV[3 * item], ARGV[3 * item + 1], ARGV[3 * item + 2])
end
return results
