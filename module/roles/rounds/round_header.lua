-- What the scripts about one round share. KEYS: as RoundKeys::All() gives them.
-- Ranks are 1 (ordinary), 2 (allowed) and 3 (denied); the first two have a pool each.
-- luacheck: no unused, read globals call now whole
local HEADER, POOLS, LISTS, KNOWN, COUNTS = KEYS[1], {KEYS[2], KEYS[3]}, KEYS[4], KEYS[5], KEYS[6]
local LOSERS, LOSER_SKETCHES = {KEYS[7], KEYS[8], KEYS[9]}, {KEYS[10], KEYS[11], KEYS[12]}
local WINNERS, LOG, MEMBERS = KEYS[13], KEYS[14], KEYS[15]
local EXACT_LOSERS = 100000
local FIELDS = {'layout', 'state', 'opens_at', 'closes_at', 'redeem_until', 'needs_replica', 'cameras', 'size1',
  'size2', 'loaded1', 'loaded2', 'lists', 'log_from', 'log_to', 'closed_at', 'archived_at', 'fence', 'counts',
  'redeeming', 'run_id'}

local round = {}
for index, value in ipairs(call('HMGET', HEADER, unpack(FIELDS))) do round[FIELDS[index]] = value end
if round.layout and round.layout ~= '1' then return redis.error_reply('ERR a newer version made this round') end

local function set(field, value)
  round[field] = type(value) == 'number' and whole(value) or value
  call('HSET', HEADER, field, round[field])
end

local function info(section, field)
  return string.match(call('INFO', section), '\n' .. field .. ':(%S+)')
end

local function is_loaded()
  return round.loaded1 == round.size1 and round.loaded2 == round.size2
end

-- For each rank: visits that won, were duplicates, lost and found it not open; accounts that won, and lost.
local function count()
  local counts = {}
  for rank = 1, 3 do
    local visits = call('HMGET', COUNTS, rank .. '1', rank .. '2', rank .. '3', rank .. '4')
    for verdict = 1, 4 do counts[#counts + 1] = visits[verdict] or '0' end
    counts[#counts + 1] = POOLS[rank] and round['loaded' .. rank] - call('LLEN', POOLS[rank]) or 0
    local losers = call('SCARD', LOSERS[rank])
    counts[#counts + 1] = losers < EXACT_LOSERS and losers or math.max(losers, call('PFCOUNT', LOSER_SKETCHES[rank]))
  end
  return table.concat(counts, '\n')
end

-- What RoundState reads: the names and values of the fields, the clock, and the length of the log.
local function describe()
  round.counts = round.counts or count()
  local reply = {'now', now, 'log_size', call('LLEN', LOG)}
  for _, field in ipairs(FIELDS) do reply[#reply + 1], reply[#reply + 2] = field, round[field] end
  return reply
end
