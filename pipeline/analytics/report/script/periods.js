// Cutting a stretch of time into the columns of a chart.
const MOST_PERIODS = 64;
const DAY = 864e5;
const UNITS = [
  { name: "day", days: 1, label: (from) => dayName(from), tick: (from) => dayAndMonth(from) },
  { name: "week", days: 7, label: (from) => `Week of ${dayName(from)}`, tick: (from) => dayAndMonth(from) },
  {
    name: "month",
    months: 1,
    label: (from) => `${monthName(from)} ${from.slice(0, 4)}`,
    tick: (from) => monthName(from),
  },
  { name: "quarter", months: 3, label: (from, to) => `${monthName(from)} to ${monthName(to)} ${from.slice(0, 4)}` },
  { name: "year", months: 12, label: (from) => from.slice(0, 4) },
  { name: "decade", months: 120, label: (from) => `${from.slice(0, 4)}s` },
  { name: "century", months: 1200, label: (from, to) => `${from.slice(0, 4)} to ${to.slice(0, 4)}` },
];

/** Periods are numbered from the Monday before 1970, or from the year 0. */
function periodNumber({ days, months }, day) {
  return Math.floor(
    days ? (Date.parse(day) / DAY + 3) / days : (12 * day.slice(0, 4) + (day.slice(5, 7) - 1)) / months,
  );
}

const periodStart = ({ days, months }, period) =>
  days ? (period * days - 3) * DAY : new Date(0).setUTCFullYear(0, period * months);
const dayOf = (time) => new Date(time).toISOString().slice(0, 10);

/** The periods that cover the rows' dates, and for each code of `day` its period, or -1. Null if no row has a date. */
function periodsOf(rows) {
  const days = occurring("day", { rows })
    .map(({ value }) => value)
    .filter(Boolean)
    .sort();
  if (!days.length) return null;
  const ends = (unit) => [days[0], days.at(-1)].map((day) => periodNumber(unit, day));
  const unit = UNITS.find((each) => ends(each)[1] - ends(each)[0] < MOST_PERIODS) ?? UNITS.at(-1);
  const [first, last] = ends(unit);
  const periods = Array.from({ length: last - first + 1 }, (_, at) => {
    const [from, to] = [dayOf(periodStart(unit, first + at)), dayOf(periodStart(unit, first + at + 1) - DAY)];
    return { from, to, label: unit.label(from, to), tick: unit.tick?.(from) };
  });
  const ofDay = Int32Array.from(data.columns.day.values, (day) => (day ? periodNumber(unit, day) - first : -1));
  return { unit: unit.name, periods, ofDay };
}

function countByPeriod(rows, { periods, ofDay }) {
  const counts = periods.map(() => 0);
  const { codes } = data.columns.day;
  for (const row of rows) if (ofDay[codes[row]] >= 0) counts[ofDay[codes[row]]]++;
  return counts;
}
