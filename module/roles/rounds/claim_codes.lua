-- Gives each account of one rank its own code, or the pool's next. This has the last word on who may claim when.
-- KEYS: the round's header, the pool, the winners, their log.
-- ARGV: the round's id, the rank, what follows a code among the winners of a series; then the accounts.
-- Gives for each a new code; or in an array what it had won; or 0 (sold out) or 1 (not open).
-- A second value in that array says that a replica must confirm the win, though this round needs none.
-- If all win, it gives their codes as the lines of one text. For a round that is not there, it gives only 2.
-- luacheck: read globals call time now

local SOLD_OUT, NOT_OPEN, GONE, FIRST = 0, 1, 2, 4
local REPLICATED = '\n\n' -- ends a win, in a series, of a round that needs a replica
local count, results = #ARGV - FIRST + 1, {}

local round = call('HMGET', KEYS[1], 'state', 'opens_at', 'closes_at', 'needs_replica', 'run_id', 'last_save')
local state = round[1]
if not state then return GONE end
local is_ready = state == 'open' or state == 'scheduled' and now >= tonumber(round[2])
if not is_ready and state ~= 'closed' then
  for item = 1, count do results[item] = NOT_OPEN end
  return results
end

-- LASTSAVE is far cheaper than INFO, and a restart sets it to the time. So one from a past second stands for the run.
local function is_same_run()
  local last_save = redis.pcall('LASTSAVE')
  if last_save == tonumber(round[6]) then return true end
  if string.match(call('INFO', 'server'), 'run_id:(%x+)') ~= round[5] then return false end
  if type(last_save) == 'number' and last_save < tonumber(time[1]) then
    call('HSET', KEYS[1], 'last_save', last_save)
  end
  return true
end
local is_open = is_ready and now < tonumber(round[3]) and (not round[5] or is_same_run())
local needs_replica = round[4] == '1'

-- `results` holds what each account had won, and false for the rest.
results = call('HMGET', KEYS[3], unpack(ARGV, FIRST))
local places, wanted = {}, 0
for item = 1, count do
  local account = ARGV[item + FIRST - 1]
  if not results[item] and not places[account] then
    wanted = wanted + 1
    places[account] = wanted
  end
end

local codes = is_open and wanted > 0 and call('LPOP', KEYS[2], wanted) or {}
local suffix, wins, won, held_by = ARGV[3], {}, 0, nil
if #codes == count then -- all are new and distinct, and all win
  for item = 1, count do
    wins[2 * item - 1] = ARGV[item + FIRST - 1]
    wins[2 * item] = codes[item]
  end
  results, won = table.concat(codes, '\n'), count
else
  for item = 1, count do
    local account, held = ARGV[item + FIRST - 1], results[item]
    local place = places[account]
    local code = place and codes[place]
    if held then
      local is_unconfirmed = not needs_replica and string.sub(held, -#REPLICATED) == REPLICATED
      results[item], held_by = is_unconfirmed and {held, 1} or {held}, item
    elseif not code then
      results[item] = is_open and SOLD_OUT or NOT_OPEN
    elseif place <= won then
      results[item] = {code}
    else
      results[item], wins[2 * place - 1], wins[2 * place], won = code, account, code, place
    end
  end
end

if won > 0 then
  call('RPUSH', KEYS[4], string.format('%s\n%s\n%d\n', ARGV[1], ARGV[2], now) .. table.concat(wins, '\n'))
  if suffix ~= '' then
    if needs_replica then suffix = suffix .. REPLICATED end
    for index = 2, 2 * won, 2 do wins[index] = wins[index] .. suffix end
  end
  call('HSET', KEYS[3], unpack(wins))
elseif held_by and needs_replica then
  -- WAIT speaks only for what came before this connection's last write.
  call('HSET', KEYS[3], ARGV[held_by + FIRST - 1], results[held_by][1])
end
return results
