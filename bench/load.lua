-- Sends the request described by the files in a folder, and prints wrk's summary as JSON.
--
-- There is no response() hook: it would make wrk parse every header, and take CPU from the server in proportion to
-- how many it sends. Without the hook, wrk still counts each status of 400 or more.

local function read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

local function lines(path)
  local list = {}
  for line in io.lines(path) do list[#list + 1] = line end
  return list
end

local head, tail, api_keys, replay_keys, run
local sent = 0

function init(args)
  local folder, method = args[1], args[2]
  local body = read(folder .. "/body")
  run = args[3]
  math.randomseed(tonumber(run, 16))
  api_keys, replay_keys = lines(folder .. "/api-keys"), lines(folder .. "/replay-keys")
  head = method .. " " .. wrk.path .. " HTTP/1.1\r\nHost: " .. wrk.headers["Host"] .. "\r\nAuthorization: Bearer "
  if method == "POST" then
    tail = "\r\nContent-Type: application/json\r\nContent-Length: " .. #body .. "\r\n\r\n" .. body
  end
end

-- Shaped like a UUID, and as scattered in an index.
local function new_key()
  return string.format("%08x-0000-4000-%s-%08x", math.random(0, 0x7fffffff), run, sent)
end

function request()
  sent = sent + 1
  local start = head .. api_keys[sent % #api_keys + 1]
  if not tail then return start .. "\r\n\r\n" end
  local key = #replay_keys > 0 and replay_keys[sent % #replay_keys + 1] or new_key()
  return start .. "\r\nIdempotency-Key: " .. key .. tail
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"answers":%d,"seconds":%f,"p50Ms":%f,"p99Ms":%f,"maxMs":%f,"badStatuses":%d,"socketErrors":%d}',
    summary.requests, summary.duration / 1e6, latency:percentile(50) / 1000, latency:percentile(99) / 1000,
    latency.max / 1000, errors.status, errors.connect + errors.read + errors.write + errors.timeout))
end
