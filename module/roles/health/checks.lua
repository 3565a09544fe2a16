-- Shared by the health scripts. KEYS begins with the queue of checks, and ARGV with the age at which one is stale.
-- Every worker reads as the same consumer, so that those who have died leave no name behind.
-- luacheck: no unused, read globals call now whole

local QUEUE, GROUP, CONSUMER = KEYS[1], 'workers', 'worker'

local function remove(id)
  call('XACK', QUEUE, GROUP, id)
  call('XDEL', QUEUE, id)
end

-- XTRIM would leave them pending in the group. Tells whether none is left.
local function drop_stale()
  for _ = 1, 100 do
    local oldest = call('XRANGE', QUEUE, '-', whole(now - ARGV[1]), 'COUNT', 1)[1]
    if not oldest then return true end
    remove(oldest[1])
  end
  return false
end

