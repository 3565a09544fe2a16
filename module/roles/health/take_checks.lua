-- Takes the checks that another worker has held for too long, or else new ones.
-- ARGV goes on with how long that is, and the most to take.
-- Gives the time, how many checks are in the queue, and the entries taken.
-- luacheck: read globals call now QUEUE GROUP CONSUMER drop_stale

local is_current = drop_stale()
local length = call('XLEN', QUEUE)
if length == 0 or not is_current then return {now, length, {}} end

local taken = call('XAUTOCLAIM', QUEUE, GROUP, CONSUMER, ARGV[2], 0, 'COUNT', ARGV[3])[2]
if #taken == 0 then
  local new = call('XREADGROUP', 'GROUP', GROUP, CONSUMER, 'COUNT', ARGV[3], 'STREAMS', QUEUE, '>')
  taken = new and new[1] and new[1][2] or {}
end
return {now, length, taken}
