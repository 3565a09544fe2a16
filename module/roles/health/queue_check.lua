-- ARGV goes on with the most checks that may wait, and the check. Gives 1, or 0 if the queue is full.
-- luacheck: read globals call QUEUE GROUP drop_stale

if call('EXISTS', QUEUE) == 0 then call('XGROUP', 'CREATE', QUEUE, GROUP, 0, 'MKSTREAM') end
call('PEXPIRE', QUEUE, ARGV[1])
drop_stale()
if call('XLEN', QUEUE) >= tonumber(ARGV[2]) then return 0 end
call('XADD', QUEUE, '*', 'Check', ARGV[3])
return 1
