// The list of quotations.
const PAGE = 25;
let listed = { rows: [], terms: [] };

/** Rows without a date come last either way, and an article's quotations stay in its own order. */
function inListOrder(state, rows) {
  if (state.get("order") !== "oldest") return rows;
  const dated = keepWhere(rows, "day", (day) => day !== "").length;
  const { codes } = data.columns.article;
  const ordered = rows.slice();
  for (let start = 0, end = 0; start < dated; start = end) {
    while (end < dated && codes[rows[end]] === codes[rows[start]]) end++;
    ordered.set(rows.subarray(start, end), dated - end);
  }
  return ordered;
}

function drawList(state, rows, firstRecords) {
  listed = { rows, terms: termsOf(state.get("q") ?? "") };
  byId("order").value = state.get("order") === "oldest" ? "oldest" : "";
  fill(byId("quotes"));
  appendQuotes(firstRecords);
}

function appendQuotes(records) {
  byId("quotes").append(...records.map(quoteElement));
  const left = listed.rows.length - byId("quotes").children.length;
  byId("more").hidden = !left;
  fill(byId("more"), `Show more (${number(left)} left)`);
}

async function showMoreQuotes() {
  const [{ rows }, shown] = [listed, byId("quotes").children.length];
  const records = await recordsAt(rows.subarray(shown, shown + PAGE));
  if (rows !== listed.rows || shown !== byId("quotes").children.length) return;
  appendQuotes(records);
  byId("quotes").children[shown].querySelector(".open").focus({ preventScroll: true });
}

function quoteElement(record) {
  const { row, article, content, confidence } = record;
  const lang = valueAt("language", row);
  const day = valueAt("day", row);
  const open = make("button.link.open", { lang }, highlighted(article.title, listed.terms) || "Open the article");
  const onclick = ({ target }) => (open.contains(target) || getSelection().isCollapsed) && openArticle(row);
  const facts = [
    valueAt("outlet", row),
    day ? dayName(day) : "No date",
    labelOf("kind", valueAt("kind", row)),
    `${Math.floor(100 * confidence + 1e-6)}% confidence`,
  ];
  return make(
    "article.quote",
    { onclick },
    make("p.who", { lang }, attribution(record, listed.terms)),
    make("blockquote", { lang }, highlighted(content, listed.terms)),
    make("p.origin.faint", open, make("span", dotted(...facts.map((fact) => fact && make("bdi", fact))))),
  );
}

/** Who said it and how, with whatever a reader must know before taking it as their view. */
function attribution({ row, speaker, source, role, cue, relayedBy, corrected }, terms) {
  const status = valueAt("status", row);
  const parts = [
    make(speaker ? "b" : "bdi.unnamed", highlighted(speaker ?? source, terms) || "No source given"),
    corrected && make("span.faint", "(speaker corrected)"),
    speaker && role && make("bdi.faint", role),
    cue && make("i", highlighted(cue, terms)),
    relayedBy && make("bdi.faint", `(according to ${relayedBy})`),
    status &&
      status !== "asserted" &&
      make("span.badge.warning", { title: noteOf("status", status) }, labelOf("status", status)),
    ...stancesAt(row).map(({ target, stance }) =>
      make("span.badge", { data: { stance } }, `${labelOf("stance", stance)}: ${target}`),
    ),
  ];
  return parts.filter(Boolean).flatMap((part) => [part, " "]);
}
