-- KEYS: as for index_streams.lua. ARGV: the bounds of the names, and how many to give. After clock.lua.
-- Gives how many streams are live, their viewers, and the names.
-- luacheck: read globals call now whole

local live = call('ZCOUNT', KEYS[2], '(' .. whole(now), '+inf')
local viewers = live > 0 and call('HGET', KEYS[3], '') or 0
return {live, viewers, call('ZRANGE', KEYS[1], ARGV[1], ARGV[2], 'BYLEX', 'LIMIT', 0, ARGV[3])}
