-- Writes records whose claims are good.
-- KEYS: for each, the record and its tombstone.
-- ARGV: the notice channel, the holder's field, the number of other fields and their names; then for each,
--       the claim and the last field's value. Terms come before the records that they hold for: the mode
--       (one letter), the TTL, the holder and the values of the fields between.
-- Gives for each CREATED, REPLACED, the claim as stored if that differs, or {verdict, claim, holder} for a
-- refusal, another holder's record or a write that has been here before; or one CREATED for all.
-- luacheck: read globals call sub ANONYMOUS HOLDER stamp session heard is_among has_ended remember read tell_previous
local CREATED, REPLACED, REPEATED, ENDED, PASSED, BEHIND, MOVED = 0, 1, 2, 3, 4, 5, 6
local YIELD, INSIST = 'y', 'i'
local COMPACT_BYTES = 64 -- a longer value makes Redis keep a hash in a larger form, and its copies too
local KEYS, ARGV, unpack = KEYS, ARGV, unpack

-- The arguments of HSET after the key, which each record fills in.
local width = tonumber(ARGV[3])
local OWNER, OWN_HOLDER, LAST, PAST = 2, 4, 4 + 2 * width, 6 + 2 * width
local fields, mode, ttl, model = {'Owner', '', HOLDER, ''}, nil, nil, nil
for field = 1, width do fields[3 + 2 * field], fields[4 + 2 * field] = ARGV[3 + field], '' end
fields[PAST - 1] = 'Past'

local function store(key, claim, past)
  fields[OWNER], fields[PAST] = claim, past
  call('HSET', key, unpack(fields, 1, past == '' and LAST or PAST))
  call('PEXPIRE', key, ttl)
  return CREATED
end

-- Copying a record of the same terms, with its TTL, costs a third less than building one.
local function store_new(key, claim)
  if model then
    call('COPY', model, key)
    return call('HSET', key, 'Owner', claim, fields[LAST - 1], fields[LAST])
  end
  store(key, claim, '')
  model = #fields[LAST] <= COMPACT_BYTES and key
end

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

-- When a fleet arrives, or Redis has lost it, one command shows that there is nothing to check.
local are_all_new = call('EXISTS', unpack(KEYS)) == 0
local results, at = {}, 4 + width
for item = 1, #KEYS / 2 do
  if #ARGV[at] == 1 then
    mode, ttl, model = ARGV[at], ARGV[at + 1], nil
    for field = 0, width - 1 do fields[OWN_HOLDER + 2 * field] = ARGV[at + 2 + field] end
    at = at + 2 + width
  end
  local key, claim = KEYS[2 * item - 1], ARGV[at]
  fields[LAST], at = ARGV[at + 1], at + 2
  if are_all_new then store_new(key, claim) else results[item] = write(key, KEYS[2 * item], claim) end
end
return are_all_new and CREATED or results
