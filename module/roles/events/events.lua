-- Shared by the scripts that write to the log of events.
-- KEYS begins with the log. ARGV begins with about how many entries it keeps, and for how long.
-- luacheck: no unused

local call, LOG, LIFE = redis.call, KEYS[1], ARGV[2]

local function append(entry) call('XADD', LOG, 'MAXLEN', '~', ARGV[1], '*', 'v1', entry) end
