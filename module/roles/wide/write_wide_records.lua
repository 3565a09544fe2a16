-- Replaces each record, or changes some of its fields. WideFormat.h describes the value.
-- KEYS: the records. ARGV: the most fields and bytes in one, and the default TTL; then for each, 1 to keep its
-- other fields, the version that it must have or 0, its TTL or 0, the fields to set, and those to remove.
-- Gives for each its new version; or -1 for another version, -2 if it is too large, -3 for an unknown format.
-- luacheck: read globals call time whole

local MAX_FIELDS, MAX_BYTES, DEFAULT_TTL = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]
local FEW = 8
local FIELD = '(\255([^\254]*)\254[^\255]*)'

-- It stops once it is past `most`.
local function count_fields(text, most)
  local count, at = 0, string.find(text, '\255', 1, true)
  while at and count <= most do count, at = count + 1, string.find(text, '\255', at + 1, true) end
  return count
end

local function merge(old, fields, removed)
  local changes, parts = {}, {}
  for field, name in string.gmatch(fields, FIELD) do changes[name] = field end
  for _, name in string.gmatch(removed, FIELD) do changes[name] = false end
  for field, name in string.gmatch(old, FIELD) do
    local change = changes[name]
    if change ~= false then parts[#parts + 1] = change or field end
    changes[name] = nil
  end
  for field, name in string.gmatch(fields, FIELD) do
    if changes[name] then parts[#parts + 1] = field end
  end
  return table.concat(parts), #parts
end

-- The same by plain searches, which for a few changes is many times as fast as matching every field.
local function splice(old, fields, removed)
  local record, has_grown = string.sub(old, string.find(old, '\255', 1, true) or #old + 1), false
  for list, changes in ipairs({removed, fields}) do
    for field, name in string.gmatch(changes, FIELD) do
      local from = string.find(record, '\255' .. name .. '\254', 1, true) or #record + 1
      local rest = string.find(record, '\255', from + 1, true) or #record + 1
      has_grown = has_grown or from > #record
      record = string.sub(record, 1, from - 1) .. (list == 2 and field or '') .. string.sub(record, rest)
    end
  end
  return record, has_grown and count_fields(record, MAX_FIELDS) or 0
end

local function write(key, keeps, expected, ttl, fields, removed)
  local old = call('MGET', key)[1] or ''
  local version, old_ttl = string.match(old, '^1 (%d+) (%d+)')
  if expected ~= '0' and expected ~= version then return -1 end
  if keeps == '1' then
    if old ~= '' and not version then return -3 end
    local count
    fields, count = (count_fields(fields .. removed, FEW) <= FEW and splice or merge)(old, fields, removed)
    if count > MAX_FIELDS or #fields > MAX_BYTES then return -2 end
  end
  version = math.max(time[1] * 1e6 + time[2], (version or 0) + 1)
  if ttl == '0' then ttl = old_ttl or DEFAULT_TTL end
  call('SET', key, '1 ' .. whole(version) .. ' ' .. ttl .. fields, 'PX', ttl)
  return version
end

local results = {}
for item, key in ipairs(KEYS) do
  results[item] = write(key, unpack(ARGV, 5 * item - 1, 5 * item + 3))
end
return results
