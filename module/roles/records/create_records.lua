-- Writes records, if none of them has existed of late. Otherwise write_records.lua goes on.
-- KEYS: for each, the record and its tombstone.
-- ARGV: the notice channel, the holder's field, the number of other fields and their names; then for each,
--       the claim and the last field's value. Terms come before the records that they hold for: the mode
--       (one letter), the TTL, the holder and the values of the fields between.
-- Gives one CREATED for all.
-- luacheck: no unused
local CREATED = 0
local COMPACT_BYTES = 64 -- a longer value makes Redis keep a hash in a larger form, and its copies too
local call, KEYS, ARGV, unpack = redis.call, KEYS, ARGV, unpack

-- The arguments of HSET after the key, which each record fills in.
local width = tonumber(ARGV[3])
local OWNER, OWN_HOLDER, LAST, PAST = 2, 4, 4 + 2 * width, 6 + 2 * width
local fields = {'Owner', '', ARGV[2], '', '', '', '', '', '', '', '', '', '', ''}
for field = 1, width do fields[3 + 2 * field] = ARGV[3 + field] end
fields[PAST - 1] = 'Past'

local at, mode, ttl, model = 4 + width, nil, nil, nil

-- Takes in the next record, and gives its claim.
local function advance()
  if #ARGV[at] == 1 then
    mode, ttl, model = ARGV[at], ARGV[at + 1], nil
    for field = 0, width - 1 do fields[OWN_HOLDER + 2 * field] = ARGV[at + 2 + field] end
    at = at + 2 + width
  end
  fields[LAST], at = ARGV[at + 1], at + 2
  return ARGV[at - 2]
end

local function store(key, claim, past)
  fields[OWNER], fields[PAST] = claim, past
  call('HSET', key, unpack(fields, 1, past == '' and LAST or PAST))
  call('PEXPIRE', key, ttl)
  return CREATED
end

-- When a fleet arrives, or Redis has lost it, one command shows that there is nothing to check. This comes
-- first because Lua makes each function anew in every call.
if call('EXISTS', unpack(KEYS)) == 0 then
  for place = 1, #KEYS, 2 do
    local key, claim = KEYS[place], advance()
    if model then -- copying a record of the same terms, with its TTL, costs a third less than building one
      call('COPY', model, key)
      call('HSET', key, 'Owner', claim, fields[LAST - 1], fields[LAST])
    else
      store(key, claim, '')
      model = #fields[LAST] <= COMPACT_BYTES and key
    end
  end
  return CREATED
end
