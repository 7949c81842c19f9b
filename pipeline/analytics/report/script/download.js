// The selected quotations as CSV.
const ROWS_AT_ONCE = 500;
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r])/;

/** By heading, how to get a cell from a record. `quote_id`, `speaker` and `speaker_was` are what `quotemill correct` reads. */
function csvColumns(ids) {
  const column =
    (name) =>
    ({ row }) =>
      valueAt(name, row);
  const isStatus =
    (status) =>
    ({ row }) =>
      valueAt("status", row) && valueAt("status", row) === status;
  const stance =
    (target) =>
    ({ row }) =>
      stancesAt(row).find((each) => each.target === target)?.stance;
  return [
    ["quote_id", ({ row }) => ids[row]],
    ["speaker", ({ speaker }) => speaker],
    ["speaker_role", ({ role }) => role],
    ["source", ({ source }) => source],
    ["cue", ({ cue }) => cue],
    ["verbatim", ({ content }) => content],
    ["relayed_by", ({ relayedBy }) => relayedBy],
    ["date", column("day")],
    ["outlet", column("outlet")],
    ["title", ({ article }) => article.title],
    ["url", ({ article }) => article.url],
    ["language", column("language")],
    ["kind", column("kind")],
    ["asserted", isStatus("asserted")],
    ["negated", isStatus("denied")],
    ["cue_class", column("cue")],
    ["confidence", ({ confidence }) => confidence],
    ["speaker_type", column("type")],
    ["gender", column("gender")],
    ["speaker_was", ({ speaker }) => speaker],
    ...factNames().map((name) => [name, column(name)]),
    ...data.columns.target.values.map((target) => [`stance.${target}`, stance(target)]),
  ];
}

/** A spreadsheet runs a cell that starts with = + - or @, so such text gets an apostrophe in front. */
function csvCell(value) {
  const text = String(value ?? "").replace(FORMULA, "'$1");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const csvLine = (values) => `${values.map(csvCell).join(",")}\r\n`;

async function download() {
  const [button, { rows }] = [byId("download"), listed];
  if (button.ariaDisabled === "true") return;
  const label = button.textContent;
  button.ariaDisabled = "true";
  const columns = csvColumns(await quoteIds());
  const parts = ["\ufeff", csvLine(columns.map(([heading]) => heading))]; // The mark tells Excel that this is UTF-8.
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE) {
    fill(button, `Preparing… ${Math.floor((100 * at) / rows.length)}%`);
    const records = await recordsAt(rows.subarray(at, at + ROWS_AT_ONCE));
    parts.push(records.map((record) => csvLine(columns.map(([, cell]) => cell(record)))).join(""));
  }
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  make("a", { href, download: "quotations.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  button.ariaDisabled = "false";
  fill(button, label);
}
