-- One atomic transaction: checks every guard, and only then makes every write. It follows `epochs.lua`.
-- ARGV begins with the seven words that are named below. Then come the number of guards, and the guards and
-- writes, each a length and that many words. A guard is the reply it expects, or the length of that list,
-- then a read.
-- Returns the epoch and the number of this commit, or nothing if a guard failed or Redis has lost a commit.

local snapshot, versions, commits, latest_time = unpack(KEYS)
local is_restoring, token, commits_listed, seconds_in_doubt, seen_epoch, seen_number, seen_token = unpack(ARGV, 1, 7)
local guards = tonumber(ARGV[8])
local at = 9

if is_restoring == '0' and redis.call('HEXISTS', versions, 'restoring') == 1 then
  return redis.error_reply('RESTORING a backup is being restored')
end
if has_lost(versions, commits, seen_epoch, seen_number, seen_token) then
  return false
end

local function next_words()
  local first, last = at + 1, at + tonumber(ARGV[at])
  at = last + 1
  return first, last
end

-- Whether some strings hold what they did: the words are their keys, and then as many values.
local function are_unchanged(first, last)
  local count = (last - first + 1) / 2
  local values = redis.call('MGET', unpack(ARGV, first, last - count))
  for n = 1, count do
    if values[n] ~= ARGV[last - count + n] then return false end
  end
  return true
end

for _ = 1, guards do
  local first, last = next_words()
  if ARGV[first + 1] == 'rows' then
    if not are_unchanged(first + 2, last) then return false end
  else
    local reply = redis.call(unpack(ARGV, first + 1, last))
    if tostring(type(reply) == 'table' and #reply or reply or '') ~= ARGV[first] then return false end
  end
end

-- Adds to a count, and leaves no trace of one that returns to zero.
local function add(key, field, amount)
  if redis.call('HINCRBY', key, field, amount) == 0 then
    redis.call('HDEL', key, field)
  end
end

-- Versions follow the clock, so that a Redis which lost writes never gives one out twice.
local function touch(field, feed, first, last)
  local now = redis.call('TIME')
  local version = math.max(tonumber(redis.call('HGET', versions, field) or 0) + 1, now[1] * 1e6 + now[2])
  for name = first, last do
    version = version + 1
    redis.call('ZADD', feed, string.format('%.0f', version), ARGV[name])
  end
  redis.call('HSET', versions, field, string.format('%.0f', version))
end

-- While a backup is taken, a key's expiry and value are set aside before its first change.
local in_backup = redis.call('EXISTS', snapshot) == 1
local function preserve(key)
  if in_backup and redis.call('HEXISTS', snapshot, key) == 0 then
    local dump = redis.call('DUMP', key)
    redis.call('HSET', snapshot, key, dump and string.format('%.0f ', redis.call('PEXPIRETIME', key)) .. dump or '')
  end
end

-- The latest time that Redis's clock has shown, in seconds. An expiry that was counted from a clock that is
-- behind would delete its key as soon as the clock is put right. But the latest time may be the wrong one,
-- so a clock that has stayed before it for long enough is believed.
local function advance_latest_time()
  local now = tonumber(redis.call('TIME')[1])
  local stored = redis.call('HMGET', latest_time, 'latest', 'doubted_since')
  local latest = tonumber(stored[1] or 0)
  local doubted_since = math.min(tonumber(stored[2] or now), now)
  if now < latest and now - doubted_since < tonumber(seconds_in_doubt) then
    redis.call('HSET', latest_time, 'doubted_since', doubted_since)
    return latest
  end
  if now ~= latest then
    redis.call('HSET', latest_time, 'latest', now)
    redis.call('HDEL', latest_time, 'doubted_since')
  end
  return now
end
local expiries_start = advance_latest_time()

-- Sets keys to values. They expire after so many seconds, unless that is empty.
local function put(seconds, first, last)
  local expiry = string.format('%.0f', expiries_start + (tonumber(seconds) or 0))
  for key = first, last, 2 do
    preserve(ARGV[key])
    if seconds == '' then
      redis.call('SET', ARGV[key], ARGV[key + 1])
    else
      redis.call('SET', ARGV[key], ARGV[key + 1], 'EXAT', expiry)
    end
  end
end

while at <= #ARGV do
  local first, last = next_words()
  if ARGV[first] == 'put' then
    put(ARGV[first + 1], first + 2, last)
  elseif ARGV[first] == 'PUBLISH' then
    -- A Redis user who may use no channels must not stop the writes half way.
    redis.pcall(unpack(ARGV, first, last))
  else
    preserve(ARGV[first + 1])
    if ARGV[first] == 'add' then
      add(unpack(ARGV, first + 1, last))
    elseif ARGV[first] == 'touch' then
      preserve(ARGV[first + 3])
      touch(ARGV[first + 2], ARGV[first + 3], first + 4, last)
    else
      redis.call(unpack(ARGV, first, last))
    end
  end
end

local number = listed_commit(commits, -1) + 1
redis.call('ZADD', commits, number, token)
redis.call('ZREMRANGEBYRANK', commits, 0, -1 - commits_listed)
return {stored_epoch(versions), number}
