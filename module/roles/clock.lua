-- Redis's clock, in milliseconds since 1970.
-- luacheck: no unused

local call, KEYS, ARGV = redis.call, KEYS, ARGV
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- Lua would round a long number to 14 digits.
local function whole(number) return string.format('%d', number) end

