-- Moves a round through its life: draft, loading, scheduled, open, closed, retired.
-- ARGV: 'read', 'write' (which only commits a draft), 'close', 'archived', or 'keep' (which does all that is due)
--       with the keeper's fence, how long data lingers, and 1 in a series; or 'confirm' with an account and its win.
-- Gives the round, or 0 if there is none, or no such win. All but 'confirm' stop a round that may have lost wins.
-- luacheck: read globals call HEADER POOLS LISTS WINNERS LOG MEMBERS now round set info is_loaded count describe

local SERIES_MEMORY_MS = 400 * 24 * 3600 * 1000
local action = ARGV[1]
if not round.state then return 0 end
if action == 'confirm' then
  if call('HGET', WINNERS, ARGV[2]) ~= ARGV[3] then return 0 end
  call('HSET', WINNERS, ARGV[2], ARGV[3]) -- WAIT needs a write
  return describe()
end

local function commit()
  set('state', is_loaded() and 'scheduled' or 'loading')
  set('log_from', call('LLEN', LOG))
  call('SADD', MEMBERS, HEADER)
  for _, key in ipairs({HEADER, LISTS, POOLS[1], POOLS[2], WINNERS, LOG}) do call('PERSIST', key) end
end

local function close()
  if round.closed_at then return end
  set('state', 'closed')
  set('closed_at', now)
  set('log_to', call('LLEN', LOG))
  if (tonumber(round.redeeming) or 0) > 0 then
    set('redeem_until', math.min(tonumber(round.redeem_until), now + round.redeeming))
  end
end

local function retire(is_series)
  set('counts', count())
  set('state', 'retired')
  call('UNLINK', unpack(KEYS, 2, 12))
  call('SREM', MEMBERS, HEADER)
  if not is_series then
    call('UNLINK', WINNERS, LOG)
  elseif call('SCARD', MEMBERS) == 0 then
    call('PEXPIRE', WINNERS, SERIES_MEMORY_MS)
    call('PEXPIRE', LOG, SERIES_MEMORY_MS)
  end
end

-- Another run of Redis may have the round from an old snapshot. Before its opening there was no win to lose.
if round.run_id and round.state ~= 'draft' and not round.closed_at then
  local run_id = info('server', 'run_id')
  if run_id ~= round.run_id and now < tonumber(round.opens_at) then
    set('run_id', run_id)
  elseif run_id ~= round.run_id then
    close()
    local reply = describe()
    reply[#reply + 1], reply[#reply + 2] = 'stopped', 1
    return reply
  end
end

if action == 'read' then return describe() end
if action == 'keep' then
  if tonumber(ARGV[2]) < (tonumber(round.fence) or 0) then return describe() end
  set('fence', ARGV[2])
end
if round.state == 'draft' then commit() end
if action == 'close' then close() end
if action == 'archived' and round.closed_at and not round.archived_at then set('archived_at', now) end
if action == 'keep' then
  if now >= tonumber(round.closes_at) then close() end
  if round.state == 'scheduled' and now >= tonumber(round.opens_at) then set('state', 'open') end
  if round.state == 'closed' and round.archived_at
    and now >= math.max(tonumber(round.redeem_until), round.archived_at + ARGV[3]) then
    retire(ARGV[4] == '1')
  end
end
set('layout', round.layout) -- WAIT needs a write, also after a repeat
return describe()
