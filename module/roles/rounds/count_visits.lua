-- Adds what one node has counted, once however often it is sent. Counts are final soon after the round closes.
-- ARGV: the writer, the report's number, how soon; the visits of each rank by verdict; how many losers each
--       rank has; then those.
-- luacheck: read globals call COUNTS LOSERS LOSER_SKETCHES EXACT_LOSERS now round

if not round.state or round.counts or round.closed_at and now >= round.closed_at + ARGV[3] then return 0 end
if (tonumber(call('HGET', COUNTS, ARGV[1])) or 0) >= tonumber(ARGV[2]) then return 0 end
call('HSET', COUNTS, ARGV[1], ARGV[2])

local first = 19
for rank = 1, 3 do
  for verdict = 1, 4 do
    local visits = ARGV[4 * rank + verdict - 1]
    if visits ~= '0' then call('HINCRBY', COUNTS, rank .. verdict, visits) end
  end
  local last = first + ARGV[15 + rank] - 1
  if last >= first then
    call('PFADD', LOSER_SKETCHES[rank], unpack(ARGV, first, last))
    if call('SCARD', LOSERS[rank]) < EXACT_LOSERS then call('SADD', LOSERS[rank], unpack(ARGV, first, last)) end
  end
  first = last + 1
end
return 1
