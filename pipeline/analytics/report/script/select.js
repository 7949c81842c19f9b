// Which rows a state lets through, and counts of them. Every number on the page starts here.
const everyIndex = (length) => new Uint32Array(length).map((_, index) => index);
const everyRow = once(() => everyIndex(data.about.quotations));
const everyJudgement = once(() => everyIndex(data.judgements.rows.length));

/** The indexes whose code is marked in `allowed`. */
function keep(indexes, codes, allowed) {
  const kept = new Uint32Array(indexes.length);
  let count = 0;
  for (let at = 0; at < indexes.length; at++) if (allowed[codes[indexes[at]]]) kept[count++] = indexes[at];
  return kept.subarray(0, count);
}

const keepWhere = (indexes, name, test) =>
  keep(indexes, data.columns[name].codes, Uint8Array.from(data.columns[name].values, test));

function keepChosen(indexes, state, names) {
  for (const name of names) {
    const values = new Set(chosenValues(state, name));
    if (values.size) indexes = keepWhere(indexes, name, (value) => values.has(value));
  }
  return indexes;
}

function marked(rows) {
  const marks = new Uint8Array(data.about.quotations);
  for (let at = 0; at < rows.length; at++) marks[rows[at]] = 1;
  return marks;
}

/** The rows, in order, and their judgements that fit. The facet `except` is not applied. */
function select(state, except = null) {
  const names = facetNames().filter((name) => name !== except);
  let rows = keepChosen(
    found(state.get("q") ?? ""),
    state,
    names.filter((name) => !isOfStances(name)),
  );
  const { from, to, undated } = datesOf(state);
  if (undated) rows = keepWhere(rows, "day", (day) => !day);
  else if (from || to) rows = keepWhere(rows, "day", (day) => day !== "" && day >= from && (!to || day <= to));

  const judgements = keep(
    keepChosen(everyJudgement(), state, names.filter(isOfStances)),
    data.judgements.rows,
    marked(rows),
  );
  if (names.some((name) => isOfStances(name) && state.has(name)))
    rows = keep(rows, everyRow(), marked(rowsJudged(judgements)));
  return { rows, judgements };
}

const rowsJudged = (judgements) => judgements.map((at) => data.judgements.rows[at]);

/** For each value of a column, how many quotations have it. */
function tally(name, { rows, judgements }) {
  const { values, codes } = data.columns[name];
  const counts = new Uint32Array(values.length);
  if (isOfStances(name)) {
    const lastRows = new Int32Array(values.length).fill(-1); // One quotation can be against two targets.
    for (const at of judgements) {
      if (lastRows[codes[at]] !== data.judgements.rows[at]) counts[codes[at]]++;
      lastRows[codes[at]] = data.judgements.rows[at];
    }
  } else {
    for (let at = 0; at < rows.length; at++) counts[codes[rows[at]]]++;
  }
  return counts;
}

/** The values that occur, as `{value, count}`. */
function occurring(name, selection) {
  const counts = tally(name, selection);
  const entries = [];
  data.columns[name].values.forEach((value, code) => counts[code] && entries.push({ value, count: counts[code] }));
  return entries;
}

/** Commonest first, and "none" last. */
const byCount = (a, b) => (a.value === "") - (b.value === "") || b.count - a.count || (a.value < b.value ? -1 : 1);
