-- Gives each stream the node that is reserved for it, or reserves the one with the least load for its weight.
-- KEYS: each candidate's reservations; then for each stream, its reservation.
-- ARGV: the TTL and the number of candidates; for each, its name, load, weight and capacity or 0;
--       then for each stream, a node whose reservation is void.
-- Gives for each a node's name, or 0 when all are full.
-- luacheck: read globals call now whole NOW MINUS_NOW
local FULL = math.huge
local TTL, count = ARGV[1], tonumber(ARGV[2])
local LAPSE = whole(now + TTL)
-- By candidate: its load, that load for its weight, and the reservations to add to its set.
local loads, shares, added = nil, {}, {}

local function set_load(node, load)
  local capacity = ARGV[4 * node + 2]
  loads[node] = load
  shares[node] = (capacity == '0' or load < tonumber(capacity)) and load / ARGV[4 * node + 1] or FULL
end

local function read_loads()
  loads = {}
  for node = 1, count do
    call('ZREMRANGEBYSCORE', KEYS[node], MINUS_NOW, NOW)
    set_load(node, ARGV[4 * node] + call('ZCARD', KEYS[node]))
  end
end

local function reserve(key)
  if not loads then read_loads() end
  local best, least = nil, FULL
  for node = 1, count do
    if shares[node] < least then best, least = node, shares[node] end
  end
  if not best then return 0 end
  local name, own = ARGV[4 * best - 1], added[best] or {}
  call('SET', key, name, 'PX', TTL)
  set_load(best, loads[best] + 1)
  added[best], own[#own + 1], own[#own + 2] = own, LAPSE, key
  return name
end

local results, chosen = {}, {}
for item, held in ipairs(call('MGET', unpack(KEYS, count + 1))) do
  local key = KEYS[count + item]
  chosen[key] = chosen[key] or (held and held ~= ARGV[2 + 4 * count + item] and held) or reserve(key)
  results[item] = chosen[key]
end

for node, own in pairs(added) do
  call('ZADD', KEYS[node], unpack(own))
  call('PEXPIRE', KEYS[node], TTL)
end
return results
