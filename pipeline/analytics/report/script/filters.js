// The row of filters, each of which shows what it is set to and opens its picker.
const NO_DATES = { from: null, to: null, undated: null };

/** Every filter on offer, or in force. `setTo` is empty unless it is in force, and `off` is the change that lifts it. */
function filtersOf(state) {
  const { from, to, undated } = datesOf(state);
  const dates = {
    name: "dates",
    title: "Dates",
    setTo: undated ? "none" : (from || to) && rangeName(from, to),
    off: NO_DATES,
  };
  const facets = facetNames().map((name) => {
    const labels = chosenValues(state, name).map((value) => labelOf(name, value));
    const setTo = labels.length > 3 ? `${labels[0]} and ${labels.length - 1} others` : labels.join(" or ");
    return { name, title: facet(name).title, setTo, off: choosing(name, []) };
  });
  return [dates, ...facets.filter(({ name, setTo }) => setTo || isTelling(name))];
}

function drawFilters(state) {
  const filters = filtersOf(state);
  const pills = filters.map(({ name, title, setTo, off }) => {
    const opens = { onclick: () => openPicker(name), ariaHasPopup: "dialog", data: { key: `filter ${name}` } };
    if (!setTo) return make("span.pill", make("button", opens, title));
    const lifts = { onclick: () => go(off), ariaLabel: `Remove the filter ${title}`, data: opens.data };
    return make(
      "span.pill.on",
      make("button", opens, make("span.name", `${title}: `), setTo),
      make("button.off", lifts, "×"),
    );
  });
  const names = ["q", ...Object.keys(NO_DATES), ...facetNames()].filter((name) => state.has(name));
  const reset = () => go(Object.fromEntries(names.map((name) => [name, null])));
  fill(byId("filters"), pills, names.length > 0 && make("button.link", { onclick: reset }, "Reset"));
}
