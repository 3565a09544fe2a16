-- Ends a check and stores what it found, in one step, unless a later check of the site has done so.
-- KEYS goes on with the site's health, and the set of sites that have alerts.
-- ARGV goes on with the check's id, the site, how long findings live, the time of the check, its alerts,
-- what the next check needs to know, the most sites in the set, and the id of the check that it built on.
-- Gives STORED, also to a repeat; OUTDATED; or OVERTAKEN if it must build on another check, and come again.
-- luacheck: read globals call now whole remove
local OUTDATED, STORED, OVERTAKEN = 0, 1, 2
local HEALTH, SITES, id, site, life, alerts = KEYS[2], KEYS[3], ARGV[2], ARGV[3], ARGV[4], ARGV[6]

local function order_of(entry_id)
  local milliseconds, sequence = string.match(entry_id or '', '^(%d+)-(%d+)$')
  return tonumber(milliseconds) or 0, tonumber(sequence) or 0
end

local last = call('HMGET', HEALTH, 'Check', 'CheckedAt')
if last[1] == id and last[2] == ARGV[5] then return STORED end
local queued, sequence = order_of(id)
local last_queued, last_sequence = order_of(last[1])
-- A check from the future shows only that Redis's clock was set back.
if last_queued <= now and (last_queued > queued or (last_queued == queued and last_sequence >= sequence)) then
  remove(id)
  return OUTDATED
end
if (last[1] or '') ~= ARGV[9] then return OVERTAKEN end

remove(id)
call('HSET', HEALTH, 'Check', id, 'CheckedAt', ARGV[5], 'Alerts', alerts, 'Memory', ARGV[7])
call('PEXPIRE', HEALTH, life)
if alerts == '' then
  call('ZREM', SITES, site)
else
  call('ZADD', SITES, whole(now + life), site)
  call('ZREMRANGEBYSCORE', SITES, '-inf', whole(now))
  call('ZREMRANGEBYRANK', SITES, 0, -1 - ARGV[8])
  call('PEXPIRE', SITES, life)
end
return STORED
