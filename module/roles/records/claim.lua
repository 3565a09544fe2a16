-- Shared by the scripts that write and end records. Claim.h describes a claim.
-- A record's Past holds its last few sessions, each with an x for its last digit if it said goodbye.
-- A tombstone is the stamp and session of a claim that has ended, followed by such a past.
-- luacheck: no unused

local call, sub = redis.call, string.sub
local ANONYMOUS = '0000000000000000'
local CHANNEL, HOLDER = ARGV[1], ARGV[2]

local function stamp(claim) return sub(claim, 1, 16) end
local function session(claim) return sub(claim, 17, 32) end
local function heard(claim) return sub(claim, 33, 48) end
local function writer(claim) return sub(claim, 49) end

local function is_among(past, name)
  return name ~= ANONYMOUS and string.find(past, sub(name, 1, 15), 1, true) ~= nil
end

local function has_ended(past, name)
  return string.find(past, sub(name, 1, 15) .. 'x', 1, true) ~= nil
end

local function remember(past, name, as_ended)
  if name == ANONYMOUS or (as_ended and has_ended or is_among)(past, name) then return past end
  if not as_ended then return sub(name .. past, 1, 64) end
  return sub(sub(name, 1, 15) .. 'x' .. string.gsub(past, name, ''), 1, 64)
end

local function is_wrong_type(failure) return sub(failure.err, 1, 9) == 'WRONGTYPE' end

-- Gives an error, or else the record's claim, its past and who holds it.
local function read(key)
  local fields = redis.pcall('HMGET', key, 'Owner', 'Past', HOLDER)
  if fields.err then return is_wrong_type(fields) and {err = 'WRONGTYPE ' .. key} or fields end
  local owner = fields[1]
  return nil, owner and #owner == 60 and owner, fields[2] or '', fields[3]
end

-- The run that wrote the record last learns that it has changed.
local function tell_previous(key, owner, claim)
  local previous = writer(owner)
  if previous ~= writer(claim) then redis.pcall('PUBLISH', CHANNEL .. previous, 'k' .. key) end
end
