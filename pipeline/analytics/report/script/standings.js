// The table of where each speaker, or each party or outlet, stands on one target.
function standingsTable(target, by, groups, time) {
  const head = make(
    "thead",
    make(
      "tr",
      make("td"),
      make("td", { colSpan: 2 }),
      make("th.over", { colSpan: 3, title: "Copies of one statement count once." }, "Distinct statements"),
      make("td.wide"),
      make("td"),
    ),
    make(
      "tr",
      make("th", facet(by).title),
      make("th.wide", make("span.ends", make("span", "◂ Against"), make("span", "For ▸"))),
      make("th.count", "Score"),
      SIDES.map((side) => make("th.count", labelOf("stance", side))),
      make("th.wide", time && "Over time"),
      make("th.count", "Quotations"),
    ),
  );
  return make(
    "table.standings",
    head,
    withArrowKeys(
      make(
        "tbody",
        groups.map((group) => standingRow(target, by, group, time)),
      ),
    ),
  );
}

function standingRow(target, by, group, time) {
  const { value, count, sides, score, judgements } = group;
  const name = make("button.link", { data: { item: "" } }, labelOf(by, value));
  return make(
    "tr",
    { onclick: () => drillDown({ target, [by]: value }), data: { value } },
    make("th", { scope: "row" }, name, " ", make("span.faint", noteOf(by, value))),
    make("td.position", score !== null && position(group)),
    make("td.count.score", score === null ? "–" : signed(score)),
    SIDES.map((side) => make("td.count.side", { data: { side } }, number(sides[side]))),
    make("td.trend", time && trend(judgements, time)),
    make("td.count.quotations", number(count)),
  );
}

/** A dot at the score, on a line as long as its interval. It takes a side's colour only if the whole line does. */
function position({ score, low, high }) {
  const at = (value) => percent(value + 1, 2);
  const stance = low > 0 ? "for" : high < 0 ? "against" : "neutral";
  const title = `${signed(score)}; 95% interval ${signed(low)} to ${signed(high)}`;
  return make(
    "span.scale",
    { title, role: "img", ariaLabel: title, data: { stance } },
    make("span.interval", { style: { left: at(low), width: percent(high - low, 2) } }),
    make("span.dot", { style: { left: at(score) } }),
  );
}

function trend(judgements, time) {
  const { counts, bars } = opposedBars(rowsBySide(judgements), time);
  const columns = time.periods.map(({ label }, at) => {
    const [inFavour, against] = [counts.for[at], counts.against[at]];
    const place = { left: percent(at, time.periods.length), width: percent(1, time.periods.length) };
    return (
      inFavour + against > 0 &&
      make("span", { title: `${label}: ${inFavour} for, ${against} against`, style: place }, bars(at))
    );
  });
  return make("span.spark", columns);
}
