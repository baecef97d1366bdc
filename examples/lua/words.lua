-- Counts the words of a file, and never forgets a line.
local lines, counts = {}, {}

local function tally(line)
  local words = {}
  for word in line:gmatch("%a+") do
    words[#words + 1] = { text = word:lower() }
  end
  for _, word in ipairs(words) do
    counts[word.text] = (counts[word.text] or 0) + 1
  end
end

for line in io.lines(arg[1]) do
  lines[#lines + 1] = { text = line }
  tally(line)
end
Kept = lines
print(#lines .. " lines, and " .. (counts.the or 0) .. " times the word 'the'")
