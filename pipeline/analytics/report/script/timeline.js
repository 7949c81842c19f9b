// Charts over time.
const TICK_PIXELS = 52;

function drawTimeline(state, { rows }) {
  const time = periodsOf(rows);
  const counts = time ? countByPeriod(rows, time) : [];
  const most = Math.max(...counts);
  const column = (at) => ({
    count: counts[at],
    says: counted(counts[at], "quotation"),
    parts: [make("span.rise", { style: { height: percent(counts[at], most) } })],
  });
  fill(
    byId("timeline"),
    make("div.heading", make("h2", time ? `Quotations by ${time.unit}` : "Over time"), undatedNote(state, rows)),
    time && timeChart(state, time, column, drillDown, make("span.top", number(most))),
  );
}

/** Quotations without a date are in no column, and in no range of dates. */
function undatedNote(state, rows) {
  const { from, to, undated } = datesOf(state);
  if (undated) return make("p.faint", "These quotations have no date.");
  const only = { from: null, to: null, undated: "1" };
  const count = from || to ? select(changed(state, only)).rows.length : keepWhere(rows, "day", (day) => !day).length;
  const link = make(
    "button.link",
    { onclick: () => drillDown(only), data: { undated: count } },
    `${number(count)} with no date`,
  );
  return count > 0 && make("p.faint", from || to ? "The dates chosen leave out " : "Not in this chart: ", link);
}

/** `column(at)` gives a period's `count`, what it `says`, and its `parts`. `narrow` is called with the dates of one. */
function timeChart(state, { periods }, column, narrow, ...scale) {
  const dates = datesOf(state);
  const readout = make("span.readout");
  const buttons = periods.map(({ from, to, label }, at) => {
    const { count, says, parts } = column(at);
    const within = { from: dates.from > from ? dates.from : from, to: dates.to && dates.to < to ? dates.to : to };
    const read = () => fill(readout, `${label}: ${says}`);
    const events = { onclick: () => narrow(within), onmouseenter: read, onfocus: read };
    return make("button", { ...events, ariaLabel: `${label}: ${says}`, disabled: !count, data: within }, parts);
  });
  const clear = () => fill(readout);
  const columns = make("div.columns", { onmouseleave: clear }, buttons);
  columns.addEventListener("focusout", clear);
  const years = periods.map(
    ({ from }, at) => from.slice(0, 4) !== periods[at - 1]?.from.slice(0, 4) && from.slice(0, 4),
  );
  return make(
    "div.time-chart",
    ...scale,
    readout,
    withArrowKeys(columns),
    axis(periods.map(({ tick }) => tick)),
    axis(years, ".years"),
  );
}

/** As many of the labels as fit, from the right: the first may belong to a period that began earlier. */
function axis(labels, kind = "") {
  const step = Math.min(innerWidth - 40, 1100) / labels.length;
  const ticks = [];
  for (let at = labels.length - 1, next = labels.length; at >= 0; at--) {
    if (!labels[at] || (next - at) * step < TICK_PIXELS) continue;
    ticks.unshift(make("span", { style: { left: percent(at, labels.length) } }, labels[at]));
    next = at;
  }
  return ticks.length > 0 && make(`div.axis${kind}`, { ariaHidden: "true" }, ticks);
}
