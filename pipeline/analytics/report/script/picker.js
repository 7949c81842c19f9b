// The dialog that sets one filter. Beside each choice is the count that it gives under the other filters.
const CHOICES_WITHOUT_FINDING = 12;

function openPicker(name) {
  const step = `picker ${Date.now()}`;
  const { title, off } = filtersOf(readState()).find((filter) => filter.name === name);
  fill(byId("picker-title"), title);
  fill(byId("picker-help"), name === "dates" ? "When the article was published, in UTC." : facet(name).help);
  fill(byId("picker-body"), name === "dates" ? dateFields(step) : choices(name, step));

  const picker = byId("picker");
  const pill = () => document.querySelector(`[data-key="${CSS.escape(`filter ${name}`)}"]`);
  byId("picker-clear").onclick = () => go(off, step).then(() => picker.close());
  picker.onclose = () => pill()?.focus({ preventScroll: true });
  const { left, bottom } = pill().getBoundingClientRect();
  picker.style.setProperty("--left", `${left}px`);
  picker.style.setProperty("--top", `${bottom}px`);
  picker.showModal();
}

function dateFields(step) {
  const dates = datesOf(readState());
  const days = data.columns.day.values.filter(Boolean).sort();
  const [from, to] = ["from", "to"].map((name) =>
    make("input", { type: "date", value: dates[name], min: days[0] ?? "", max: days.at(-1) ?? "" }),
  );
  const undated = make("input", { type: "checkbox", checked: dates.undated });
  const apply = () =>
    go({ from: from.value || null, to: to.value || null, undated: undated.checked ? "1" : null }, step);
  from.oninput = to.oninput = () => {
    undated.checked = false;
    apply();
  };
  undated.oninput = () => {
    from.value = to.value = "";
    apply();
  };
  return [
    make("div.dates", make("label", "From", from), make("label", "To", to)),
    days.length > 0 && make("p.faint", `The page has ${rangeName(days[0], days.at(-1))}.`),
    data.columns.day.values.includes("") && make("label.choice", undated, "Only those with no date"),
  ];
}

function choices(name, step) {
  const options = optionsOf(readState(), name);
  const chosen = new Set(chosenValues(readState(), name));
  const choice = ({ value, count, hidden }) => {
    const oninput = ({ target }) => {
      chosen[target.checked ? "add" : "delete"](value);
      go(choosing(name, [...chosen]), step);
    };
    return make(
      count ? "label.choice" : "label.choice.empty",
      make("input", { type: "checkbox", checked: chosen.has(value), value, oninput, data: { item: "" } }),
      make(
        "span.label",
        labelOf(name, value),
        " ",
        make("span.faint", noteOf(name, value)),
        hidden > 0 && make("span.faint.hidden", `“${FACETS.status.title}” leaves out ${number(hidden)}`),
      ),
      make("span.count", number(count)),
    );
  };
  const list = make("div.choices");
  const show = (some) =>
    fill(
      list,
      some.length
        ? withMore(some, 50, (shown) => withArrowKeys(make("div", shown.map(choice))))
        : make("p.faint", "No such name."),
    );
  show(options);
  if (options.length <= CHOICES_WITHOUT_FINDING) return list;

  const labels = once(() => options.map(({ value }) => folded(labelOf(name, value))));
  const oninput = ({ target }) => {
    const words = folded(target.value).split(/\s+/);
    show(options.filter((_, at) => words.every((word) => labels()[at].includes(word))));
  };
  return [make("input", { type: "search", placeholder: "Find", ariaLabel: "Find", oninput }), list];
}

/** `hidden` counts the cues that are left out for not being asserted, as most of some classes are. */
function optionsOf(state, name) {
  const counts = tally(name, select(changed(state, { [name]: "" }), name));
  const unhidden = name === "cue" ? tally(name, select(changed(state, { status: "any" }), name)) : counts;
  const options = data.columns[name].values.map((value, code) => ({
    value,
    count: counts[code],
    hidden: unhidden[code] - counts[code],
  }));
  if (facet(name).values) return inOrder(name, options);
  const chosen = new Set(chosenValues(state, name));
  return options.sort((a, b) => chosen.has(b.value) - chosen.has(a.value) || byCount(a, b));
}
