-- Builds a round that has no name yet. All of it expires unless the round is committed.
-- ARGV: the TTL; then 'header' and its fields, or a part ('1', '2' or 'lists'), its length so far, and more items.
-- Gives the round, or 0 if Redis has lost some of it, or the kind of refusal and a number.
-- luacheck: read globals call HEADER POOLS LISTS now round set info describe

local ttl, part = ARGV[1], ARGV[2]
if part == 'header' and not round.state then
  if string.find(info('memory', 'maxmemory_policy'), '^allkeys') and info('memory', 'maxmemory') ~= '0' then
    return {'evicts', 0}
  end
  local replicas = info('replication', 'connected_slaves')
  local fields = {layout = 1, state = 'draft', loaded1 = 0, loaded2 = 0, lists = 0}
  fields.needs_replica = replicas == '0' and 0 or 1
  -- Only this run of Redis is sure to have all of such a round's wins.
  if replicas == '0' and info('persistence', 'aof_enabled') == '0' then fields.run_id = info('server', 'run_id') end
  for index = 3, #ARGV, 2 do fields[ARGV[index]] = ARGV[index + 1] end
  if fields.opens_at == '0' then fields.opens_at = now end
  for field, value in pairs(fields) do set(field, value) end
elseif round.state ~= 'draft' then
  return 0
elseif part ~= 'header' then
  local key, field = LISTS, 'lists'
  if part ~= 'lists' then key, field = POOLS[tonumber(part)], 'loaded' .. part end
  local length, wanted = call('LLEN', key), ARGV[3] + #ARGV - 3
  if length == tonumber(ARGV[3]) then length = call('RPUSH', key, unpack(ARGV, 4)) end
  if length ~= wanted then return 0 end
  set(field, length)
end
for _, key in ipairs({HEADER, LISTS, POOLS[1], POOLS[2]}) do call('PEXPIRE', key, ttl) end
return describe()
