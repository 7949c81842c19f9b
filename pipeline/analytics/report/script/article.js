// The dialog that shows a quotation in its article.
const ROLES = ["source", "cue", "content"];

async function openArticle(row) {
  const cameByLink = byId("article").open && history.state !== "article";
  return go({ open: (await quoteIds())[row] }, cameByLink ? "linked article" : "article");
}

/** Going back, where opening was a step, keeps Back from opening it again. */
function articleClosed() {
  if (!readState().has("open")) return;
  if (history.state === "article") history.back();
  else go({ open: null });
}

async function recordOpen(state) {
  const row = state.has("open") ? (await quoteIds()).indexOf(state.get("open")) : -1;
  return row < 0 ? null : recordAt(row);
}

function drawArticle(record) {
  const dialog = byId("article");
  if (!record) return dialog.close();
  const { row, article } = record;
  const day = valueAt("day", row);
  byId("title").lang = byId("text").lang = valueAt("language", row);
  fill(byId("title"), article.title || "Untitled");
  fill(byId("origin"), dotted(valueAt("outlet", row), day && dayName(day), article.url && address(article.url)));
  fill(byId("attribution"), attribution(record, []));
  fill(byId("text"), markedText(record));

  const at = listed.rows.indexOf(row);
  for (const [id, neighbour] of [
    ["previous", listed.rows[at - 1]],
    ["next", listed.rows[at + 1]],
  ]) {
    const isEnd = at < 0 || neighbour === undefined;
    Object.assign(byId(id), { ariaDisabled: String(isEnd), onclick: () => isEnd || openArticle(neighbour) });
  }
  if (!dialog.open) dialog.showModal();
  byId("text").querySelector("mark").scrollIntoView({ block: "center" });
}

/** Only a web address is a link. Any other could run a script or open a local file. */
function address(url) {
  if (!/^https?:\/\/\S/i.test(url)) return url;
  return make("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, url);
}

function markedText({ article, spans }) {
  const marks = spans.flatMap((some, role) => some.map((span) => [...span, ROLES[role]])).sort((a, b) => a[0] - b[0]);
  const gap = () => make("p.gap", "Text left out, to keep this file small");
  const nodes = [];
  let at = 0;
  for (const [first, text] of article.passages) {
    const characters = Array.from(text); // Offsets count code points, and JavaScript's strings do not.
    const last = first + characters.length;
    const upTo = (end) => characters.slice(at - first, (at = Math.max(at, end)) - first).join("");
    if (first > at) nodes.push(gap());
    at = first;
    for (const [start, end, role] of marks.filter(([start]) => start >= first && start < last)) {
      nodes.push(upTo(start), make(`mark.${role}`, upTo(end)));
    }
    nodes.push(upTo(last));
  }
  return [...nodes, at < article.length && gap()];
}
