-- Gives each stream the node that is reserved for it, or reserves the one with the least load for its weight.
-- KEYS: each candidate's reservations; then for each stream, its reservation.
-- ARGV: the TTL and the number of candidates; for each, its name, load, weight and capacity or 0;
--       then for each stream, a node whose reservation is void.
-- Gives for each a node's name, or 0 when all are full.
-- luacheck: read globals call now whole NOW MINUS_NOW
local FULL = math.huge
local TTL, count = ARGV[1], tonumber(ARGV[2])
local LAPSE = whole(now + TTL)
-- By candidate: its load, once read; that load for its weight, or the least that it can be; and the
-- reservations to add to its set.
local loads, shares, added = {}, {}, {}

local function share_at(node, load)
  local capacity = ARGV[4 * node + 2]
  return (capacity == '0' or load < tonumber(capacity)) and load / ARGV[4 * node + 1] or FULL
end

local function set_load(node, load)
  loads[node], shares[node] = load, share_at(node, load)
end

-- Reservations only add to a load, so they are counted only for a node that could be the best so far.
local function reserve(key)
  for node = #shares + 1, count do shares[node] = share_at(node, tonumber(ARGV[4 * node])) end
  local best, least = nil, FULL
  for node = 1, count do
    if shares[node] < least then
      if not loads[node] then
        local reserved = call('ZCARD', KEYS[node])
        -- A script that begins by removing is let through when Redis is out of memory, so viewers still are.
        if reserved > 0 or not next(loads) then
          reserved = reserved - call('ZREMRANGEBYSCORE', KEYS[node], MINUS_NOW, NOW)
        end
        set_load(node, ARGV[4 * node] + reserved)
      end
      if shares[node] < least then best, least = node, shares[node] end
    end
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
