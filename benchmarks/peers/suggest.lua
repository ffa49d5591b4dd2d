-- Top 10 by mutual friends, with those friends, from a Redis set for each person.
-- ARGV is the person, and those to exclude. Each row is a name, a count and so many friends.
local friends = redis.call('SMEMBERS', ARGV[1])
local counts, repeated, lists = {}, {}, {}
for _, barred in ipairs({friends, ARGV}) do
  for place = 1, #barred do counts[barred[place]] = -1e9 end
end
for place = 1, #friends do
  local list = redis.call('SMEMBERS', friends[place])
  lists[place] = list
  for step = 1, #list do
    local other = list[step]
    local count = (counts[other] or 0) + 1
    counts[other] = count
    if count == 2 then repeated[#repeated + 1] = other end
  end
end

local best = {}
local function beats(one, other)
  return counts[one] > counts[other] or (counts[one] == counts[other] and one + 0 < other + 0)
end
local function offer(other)
  local place = #best + 1
  while place > 1 and beats(other, best[place - 1]) do place = place - 1 end
  if place <= 10 then
    table.insert(best, place, other)
    best[11] = nil
  end
end
for place = 1, #repeated do offer(repeated[place]) end
if #best < 10 then
  for _, list in ipairs(lists) do
    for step = 1, #list do
      if counts[list[step]] == 1 then offer(list[step]) end
    end
  end
end

local rows = {}
for _, other in ipairs(best) do
  rows[#rows + 1] = other
  rows[#rows + 1] = counts[other]
  for _, friend in ipairs(redis.call('SINTER', ARGV[1], other)) do rows[#rows + 1] = friend end
end
return table.concat(rows, ' ')
