// Reads a duration such as '30m'.
local units = {
  s: { seconds: 1, name: 'second' },
  m: { seconds: 60, name: 'minute' },
  h: { seconds: 3600, name: 'hour' },
  d: { seconds: 86400, name: 'day' },
};

local parse(duration) =
  local last = std.length(duration) - 1;
  local digits = duration[:last];
  assert last > 0 && duration[last] in units && std.stripChars(digits, '0123456789') == '' :
         '_config.alerts: write the duration "%s" as a whole number of s, m, h or d' % duration;
  { count: std.parseInt(digits), unit: units[duration[last]] };

{
  seconds(duration): parse(duration).count * parse(duration).unit.seconds,

  // To follow "in the last": "hour", or "30 minutes".
  words(duration):
    local parsed = parse(duration);
    if parsed.count == 1 then parsed.unit.name else '%d %ss' % [parsed.count, parsed.unit.name],
}
