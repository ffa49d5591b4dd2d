-- For wrk: ask for random people from a file of names, and report one line of JSON.
local requests = {}

function init(arguments)
  for name in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format(nil, '/suggestions?person=' .. name .. (arguments[2] or ''))
  end
end

function request()
  return requests[math.random(#requests)]
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format(
    '{"rate": %f, "median": %f, "tail": %f, "errors": %d}\n',
    summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e6,
    latency:percentile(99) / 1e6,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
