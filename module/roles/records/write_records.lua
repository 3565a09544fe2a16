-- Follows create_records.lua, and writes the records whose claims are good.
-- Gives for each CREATED, REPLACED, the claim as stored if that differs, or {verdict, claim, holder} for a
-- refusal, another holder's record or a write that has been here before.
-- luacheck: read globals call sub ANONYMOUS stamp session heard is_among has_ended remember read tell_previous
-- luacheck: read globals fields OWN_HOLDER mode advance store
local REPLACED, REPEATED, ENDED, PASSED, BEHIND, MOVED = 1, 2, 3, 4, 5, 6
local YIELD, INSIST = 'y', 'i'

local function create(key, claim, tombstone)
  if not tombstone then return store(key, claim, '') end
  local name, ended, past = session(claim), session(tombstone), sub(tombstone, 33)
  if (name == ended and name ~= ANONYMOUS) or has_ended(past, name) then return {ENDED} end
  if mode ~= INSIST and is_among(past, name) then return {PASSED} end
  if stamp(claim) <= stamp(tombstone) then return {BEHIND, stamp(tombstone) .. ANONYMOUS .. ANONYMOUS} end
  return store(key, claim, remember(past, ended, true))
end

local function replace(key, claim, owner, past, holder)
  local name, previous, result = session(claim), session(owner), REPLACED
  if name == previous and name ~= ANONYMOUS then
    if heard(claim) < heard(owner) then return {MOVED, owner} end
    result = stamp(owner) .. sub(claim, 17)
    claim = result
  elseif has_ended(past, name) then
    return {ENDED}
  elseif mode ~= INSIST and is_among(past, name) then
    return {PASSED, owner, holder}
  elseif claim < owner then
    return {BEHIND, owner, holder}
  else
    past = remember(past, previous)
  end
  store(key, claim, past)
  tell_previous(key, owner, claim)
  if claim == owner then return {REPEATED, claim} end
  return holder == fields[OWN_HOLDER] and result or {REPLACED, claim, holder}
end

local function write(key, tombstone_key, claim)
  local failure, owner, past, holder = read(key)
  if failure then return failure end
  if owner then return replace(key, claim, owner, past, holder) end
  if holder and holder ~= fields[OWN_HOLDER] and mode == YIELD then return {MOVED} end
  return create(key, claim, call('GET', tombstone_key))
end

local results = {}
for item = 1, #KEYS / 2 do results[item] = write(KEYS[2 * item - 1], KEYS[2 * item], advance()) end
return results
