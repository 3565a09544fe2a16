-- Adds a node's entries to the log, once however often they are sent.
-- KEYS goes on with the number of the node's last flush. ARGV goes on with this one's, and the entries.
-- luacheck: read globals call LOG LIFE append

if (tonumber(call('GET', KEYS[2])) or 0) >= tonumber(ARGV[3]) then return 0 end
for at = 4, #ARGV do append(ARGV[at]) end
call('PEXPIRE', LOG, LIFE)
call('SET', KEYS[2], ARGV[3], 'PX', 3600000)
return 1
