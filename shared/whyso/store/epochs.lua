-- Begins the scripts that ask whether Redis has lost a commit. `epochs.py` says how that is known.

local function stored_epoch(versions)
  return tonumber(redis.call('HGET', versions, 'epoch') or 0)
end

-- The number and the token of the oldest commit that is listed (at 0) or of the latest (at -1).
local function listed_commit(commits, at)
  local found = redis.call('ZRANGE', commits, at, at, 'WITHSCORES')
  return tonumber(found[2] or 0), found[1] or ''
end

local function has_lost(versions, commits, seen_epoch, seen_number, seen_token)
  local epoch = stored_epoch(versions)
  if epoch == 0 or epoch ~= tonumber(seen_epoch) then
    -- A later epoch has already made everyone start afresh, and an empty store is about to be given one.
    return epoch > 0 and epoch < tonumber(seen_epoch)
  end
  local oldest_number = listed_commit(commits, 0)
  local is_too_old_to_be_listed = tonumber(seen_number) < oldest_number
  return seen_token ~= '' and not is_too_old_to_be_listed and not redis.call('ZSCORE', commits, seen_token)
end

