-- Gives each stream the node that is reserved for it, or reserves the one with the least load for its weight.
-- KEYS: each candidate's reservations; then for each stream, its reservation.
-- ARGV: the TTL and the number of candidates; for each, its name, load, weight and capacity or 0;
--       then for each stream, a node whose reservation is void.
-- Gives for each a node's name, or 0 when all are full.
-- luacheck: read globals call now NOW JUST_ARRIVED ARRIVED_NOW count_reserved

local KEYS, ARGV = KEYS, ARGV
local TTL, count = ARGV[1], tonumber(ARGV[2])
local LAPSE = string.format('%d', now + TTL)
local nodes

local function read_nodes()
  nodes = {}
  for index = 1, count do
    local at, capacity = 4 * index - 1, tonumber(ARGV[4 * index + 2])
    nodes[index] = {
      name = ARGV[at],
      load = ARGV[at + 1] + count_reserved(KEYS[index]),
      weight = tonumber(ARGV[at + 2]),
      capacity = capacity > 0 and capacity or math.huge,
      added = {},
    }
  end
end

local function reserve(key)
  if not nodes then read_nodes() end
  local best, least = nil, math.huge
  for index = 1, count do
    local node = nodes[index]
    local share = node.load / node.weight
    if share < least and node.load < node.capacity then best, least = node, share end
  end
  if not best then return 0 end
  call('SET', key, best.name, 'PX', TTL)
  local added = best.added
  best.load, added[#added + 1], added[#added + 2] = best.load + 1, LAPSE, key
  return best.name
end

local results, chosen = {}, {}
for item, held in ipairs(call('MGET', unpack(KEYS, count + 1))) do
  local key = KEYS[count + item]
  chosen[key] = chosen[key] or (held and held ~= ARGV[2 + 4 * count + item] and held) or reserve(key)
  results[item] = chosen[key]
end

for index, node in ipairs(nodes or {}) do
  if #node.added > 0 then
    call('ZADD', KEYS[index], unpack(node.added))
    call('PEXPIRE', KEYS[index], TTL)
    call('ZREMRANGEBYSCORE', KEYS[index], '-inf', NOW)
    call('ZREMRANGEBYSCORE', KEYS[index], JUST_ARRIVED, ARRIVED_NOW)
  end
end
return results
