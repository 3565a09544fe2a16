-- Writes records whose claims are good.
-- KEYS: for each, the record and its tombstone.
-- ARGV: the notice channel, the holder's field, the number of other fields and their names;
--       then for each, the claim, the mode, the TTL, the holder and the other values.
-- Gives for each CREATED, REPLACED, the claim as stored if that differs, or {refusal, claim, holder}.
-- luacheck: read globals call sub ANONYMOUS HOLDER stamp session heard is_among remember read tell_previous

local CREATED, REPLACED, ENDED, PASSED, BEHIND, MOVED = 0, 1, 2, 3, 4, 5
local YIELD, INSIST = 'y', 'i'

local width = tonumber(ARGV[3])
local hset = {'HSET', '', 'Owner', '', 'Past', '', HOLDER, ''}
for field = 1, width do
  hset[7 + 2 * field], hset[8 + 2 * field] = ARGV[3 + field], ''
end

local function store(key, at, claim, past)
  hset[2], hset[4], hset[6] = key, claim, past
  for field = 0, width do hset[8 + 2 * field] = ARGV[at + 3 + field] end
  call(unpack(hset))
  call('PEXPIRE', key, ARGV[at + 2])
end

local function create(key, at, tombstone)
  local claim, past = ARGV[at], ''
  if tombstone then
    local name, ended = session(claim), session(tombstone)
    past = sub(tombstone, 33)
    if name == ended and name ~= ANONYMOUS then return {ENDED} end
    if ARGV[at + 1] ~= INSIST and is_among(past, name) then return {PASSED} end
    if stamp(claim) <= stamp(tombstone) then return {BEHIND, stamp(tombstone) .. ANONYMOUS .. ANONYMOUS} end
    past = remember(past, ended)
  end
  store(key, at, claim, past)
  return CREATED
end

local function replace(key, at, owner, past, holder)
  local claim, result = ARGV[at], REPLACED
  local name, previous = session(claim), session(owner)
  if name == previous and name ~= ANONYMOUS then
    if heard(claim) < heard(owner) then return {MOVED, owner} end
    result = stamp(owner) .. sub(claim, 17)
    claim = result
  elseif ARGV[at + 1] ~= INSIST and is_among(past, name) then
    return {PASSED, owner, holder}
  elseif claim < owner then
    return {BEHIND, owner, holder}
  else
    past = remember(past, previous)
  end
  store(key, at, claim, past)
  tell_previous(key, owner, claim)
  return result
end

local results, at = {}, 4 + width
for item = 1, #KEYS / 2 do
  local key = KEYS[2 * item - 1]
  local failure, owner, past, holder = read(key)
  if failure then
    results[item] = failure
  elseif owner then
    results[item] = replace(key, at, owner, past, holder)
  elseif holder and holder ~= ARGV[at + 3] and ARGV[at + 1] == YIELD then
    results[item] = {MOVED}
  else
    results[item] = create(key, at, call('GET', KEYS[2 * item]))
  end
  at = at + 4 + width
end
return results
