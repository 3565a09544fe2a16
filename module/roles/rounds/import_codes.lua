-- Adds codes to a pool, all or none. The last that are missing let the round open.
-- ARGV: a token that names this call, the pool, then the codes.
-- Gives the round; or 0 if there is none; or the kind of refusal and a number.
-- luacheck: read globals call POOLS KNOWN round set is_loaded describe

if not round.state then return 0 end
local token, pool, count = '\n' .. ARGV[1], ARGV[2], #ARGV - 2
local loaded = 'loaded' .. pool

if call('SISMEMBER', KNOWN, token) == 0 then
  if round.state ~= 'loading' then return {'not_loading', 0} end
  local room = round['size' .. pool] - round[loaded]
  if count > room then return {'too_many', room} end
  for index, is_known in ipairs(call('SMISMEMBER', KNOWN, unpack(ARGV, 3))) do
    if is_known == 1 then return {'known', index - 1} end
  end
  call('SADD', KNOWN, token, unpack(ARGV, 3))
  call('RPUSH', POOLS[tonumber(pool)], unpack(ARGV, 3))
  set(loaded, round[loaded] + count)
  if is_loaded() then
    set('state', 'scheduled')
    call('UNLINK', KNOWN)
    call('SADD', KNOWN, token)
  end
end
set('layout', round.layout) -- WAIT needs a write, also after a repeat
return describe()
