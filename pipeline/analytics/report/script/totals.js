// The headline numbers, and what the filters are keeping out of them.
function drawTotals(state, selection) {
  const distinct = (name) => occurring(name, selection).filter(({ value }) => value !== "").length;
  const totals = {
    quotation: selection.rows.length,
    "named speaker": distinct("speaker"),
    article: distinct("article"),
    outlet: distinct("outlet"),
  };
  fill(
    byId("totals"),
    Object.entries(totals).map(([noun, count]) => make("p", make("b", number(count)), " ", plural(count, noun))),
  );
}

/** The filter that the page starts with is the one that a reader did not choose, so say what it hides. */
function drawLeftOut(state) {
  const anyStatus = choosing("status", []);
  const all = state.has("status") ? [] : inOrder("status", occurring("status", select(changed(state, anyStatus))));
  const reasons = { denied: "denied", unasserted: "not asserted (only thought, wanted or asked)" };
  const counts = all
    .filter(({ value }) => !statusesOf(state).includes(value))
    .map(({ value, count }) => `${number(count)} ${reasons[value]}`);
  const include = make("button.link", { onclick: () => go(anyStatus) }, "Include them");
  fill(byId("left-out"), counts.length > 0 && [`Left out: ${counts.join(", and ")}. `, include]);
}

/** With no rows, say which filter is in the way. */
function drawNothing(state) {
  const search = { title: "Search", setTo: state.get("q"), off: { q: null } };
  const remedies = [search, ...filtersOf(state)]
    .filter(({ setTo }) => setTo)
    .map((filter) => ({ ...filter, count: select(changed(state, filter.off)).rows.length }))
    .filter(({ count }) => count > 0)
    .map(({ title, setTo, off, count }) =>
      make(
        "button",
        { onclick: () => go(off) },
        `Without “${title}: ${setTo}” there ${count === 1 ? "is" : "are"} ${number(count)}`,
      ),
    );
  const reason = data.about.quotations
    ? "No single filter is in the way. Try Reset."
    : "The selection that this page was made from has none.";
  fill(byId("nothing"), make("h2", "No quotations match"), remedies.length ? remedies : make("p", reason));
}
