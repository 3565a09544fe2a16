-- Puts nodes on the roll or strikes them off. Whoever does so first writes the event.
-- KEYS goes on with the roll. ARGV goes on with three for each: '+' or '-', the member, and its entry or ''.
-- luacheck: read globals call LOG LIFE append

for at = 3, #ARGV, 3 do
  local changed = ARGV[at] == '+' and call('ZADD', KEYS[2], 0, ARGV[at + 1]) or call('ZREM', KEYS[2], ARGV[at + 1])
  if changed == 1 and ARGV[at + 2] ~= '' then append(ARGV[at + 2]) end
end
call('PEXPIRE', LOG, LIFE)
call('PEXPIRE', KEYS[2], LIFE)
return 0
