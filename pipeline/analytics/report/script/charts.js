// Bar charts of the selection. A bar's count is the number of quotations that a click on it gives.
const CHART_TITLES = { speaker: "Most quoted", outlet: "Outlets" };
const MOST_VALUES_OF_A_CHARTED_FACT = 50;

function drawCharts(state, selection) {
  const facts = factNames().filter((name) => data.columns[name].values.length <= MOST_VALUES_OF_A_CHARTED_FACT);
  const names = ["speaker", "outlet", ...facts, "gender", "type", "kind", "cue"].filter(
    (name) => name === "speaker" || isTelling(name),
  );
  fill(
    byId("charts"),
    names.map((name) => barChart(state, name, selection)),
  );
}

function barChart(state, name, selection) {
  const all = inOrder(name, occurring(name, selection));
  const entries = all.filter(({ value }) => value !== "");
  const most = entries.reduce((highest, { count }) => Math.max(highest, count), 0);
  const bar = ({ value, count }) => {
    const isOn = state.getAll(name).length === 1 && state.get(name) === value;
    const onclick = () => drillDown({ [name]: isOn ? null : value });
    return make(
      value === "" ? "button.bar.none" : "button.bar",
      { onclick, ariaPressed: String(isOn), data: { key: `bar ${name} ${value}`, value, item: "" } },
      value !== "" && make("span.length", { style: { width: percent(count, most) } }),
      make("span.label", make("bdi", labelOf(name, value)), " ", make("span.faint", noteOf(name, value))),
      make("span.count", number(count)),
    );
  };
  // The quotations with no value come last, and without a bar, which would often dwarf the others.
  const arrange = (shown) => withArrowKeys(make("div", [...shown, ...all.slice(entries.length)].map(bar)));
  const title = make("h2", CHART_TITLES[name] ?? facet(name).title);
  return make("section.chart", { data: { name } }, title, withMore(entries, name === "outlet" ? 6 : 10, arrange));
}
