// The view of who stands where on each target.
const SIDES = ["against", "neutral", "for"];

const groupings = () => ["speaker", ...[...factNames(), "outlet", "gender", "type"].filter(isTelling)];

function drawStances(state, { judgements }) {
  const by = groupings().includes(state.get("by")) ? state.get("by") : "speaker";
  const rank = ["for", "against"].includes(state.get("rank")) ? state.get("rank") : "";
  byId("by").value = by;
  byId("rank").value = rank;
  const { values, codes } = data.columns.target;
  const targets = parted(judgements, (at) => codes[at]).map(([code, own]) => ({
    value: values[code],
    count: own.length,
    judgements: own,
  }));
  const layout = { by, rank, shown: targets.length > 1 ? 6 : 25 };
  const sections = (shown) =>
    make(
      "div",
      shown.map((target) => targetSection(state, target, layout)),
    );
  const none = make("p.notice", "None of these quotations is about a target.");
  fill(byId("targets"), targets.length ? withMore(targets.sort(byCount), 4, sections) : none);
}

/** The rows of the judgements, by stance. */
function rowsBySide(judgements) {
  const rows = { against: [], neutral: [], for: [] };
  for (const at of judgements) rows[valueAt("stance", at)].push(data.judgements.rows[at]);
  return rows;
}

function targetSection(state, { value: target, count, judgements }, { by, rank, shown }) {
  const rows = rowsBySide(judgements);
  const time = periodsOf(rowsJudged(judgements));
  const undated = keepWhere(rowsJudged(judgements), "day", (day) => !day).length;
  const groups = ranked(standings(judgements, by), rank);
  return make(
    "section.target",
    { data: { target } },
    make(
      "div.heading",
      make("h2", target),
      make("button.link", { onclick: () => drillDown({ target }) }, counted(count, "quotation")),
    ),
    make(
      "div.split",
      SIDES.map((stance) => make("span", { data: { stance }, style: { flexGrow: rows[stance].length } })),
    ),
    make(
      "div.sides",
      SIDES.map((stance) => {
        const properties = {
          onclick: () => drillDown({ target, stance }),
          disabled: !rows[stance].length,
          data: { stance },
        };
        return make("button", properties, make("b", number(rows[stance].length)), ` ${stance}`);
      }),
    ),
    time &&
      make(
        "div.heading",
        make("h3", `Quotations for (above) and against (below), by ${time.unit}`),
        undated > 0 && make("p.faint", `Not in this chart: ${number(undated)} with no date`),
      ),
    time && sidesChart(state, target, rows, time),
    groups.length > 0 && withMore(groups, shown, (some) => standingsTable(target, by, some, time)),
  );
}

/** For each period its counts by stance, and its two bars on one scale. */
function opposedBars(rows, time) {
  const counts = Object.fromEntries(SIDES.map((side) => [side, countByPeriod(rows[side], time)]));
  const most = Math.max(...counts.for, ...counts.against);
  const bar = (stance, at) =>
    make(
      "span.half",
      counts[stance][at] > 0 &&
        make("span", { data: { stance }, style: { height: percent(counts[stance][at], most) } }),
    );
  return { counts, most, bars: (at) => [bar("for", at), bar("against", at)] };
}

function sidesChart(state, target, rows, time) {
  const { counts, most, bars } = opposedBars(rows, time);
  const column = (at) => ({
    count: SIDES.reduce((sum, side) => sum + counts[side][at], 0),
    says: SIDES.map((side) => `${number(counts[side][at])} ${side}`).join(", "),
    parts: bars(at),
  });
  const scale = [make("span.top", number(most)), make("span.bottom", number(most))];
  return make(
    "div.opposed",
    timeChart(state, time, column, (dates) => drillDown({ view: "stances", target, ...dates }), ...scale),
  );
}
