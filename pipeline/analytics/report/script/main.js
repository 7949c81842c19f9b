// Opening the page, and drawing it again whenever the address changes.
let latestRender = 0;
let drawnState = null;

async function start() {
  addEventListener("unhandledrejection", ({ reason }) => {
    byId("page").hidden = true;
    fill(byId("scope"), `This page cannot be shown. The file may be damaged, or the browser too old. (${reason})`);
  });
  await loadData();
  drawAbout();
  fill(
    byId("by"),
    groupings().map((name) => new Option(facet(name).title, name)),
  );
  byId("views").classList.toggle("with-stances", data.judgements.rows.length > 0);
  listen();
  await render();
  setTimeout(loadWords); // So that the first search need not wait for them.
}

/** Waits for whatever must be unpacked, then draws all at once, unless the address has changed again. */
async function render() {
  const turn = ++latestRender;
  const state = readState();
  document.body.ariaBusy = "true";
  const query = state.get("q") ?? "";
  if (byId("search").value !== query) byId("search").value = query;
  if (query) await loadWords();
  if (turn !== latestRender) return;

  // Opening an article leaves the page behind it as it is, scrolled and unfolded.
  const behind = String(changed(state, { open: null }));
  if (behind !== drawnState) {
    const selection = select(state);
    const rows = inListOrder(state, selection.rows);
    const records = await recordsAt(rows.subarray(0, PAGE));
    if (turn !== latestRender) return;
    keepingFocus(() => draw(state, selection, rows, records));
    drawnState = behind;
  }
  const open = await recordOpen(state);
  if (turn !== latestRender) return;
  drawArticle(open);
  document.body.ariaBusy = "false";
}

function draw(state, selection, rows, records) {
  const view = viewOf(state);
  byId("page").hidden = false;
  byId("results").dataset.view = rows.length ? view : "nothing";
  for (const tab of byId("views").children) tab.ariaCurrent = String(tab.dataset.view === view);
  drawFilters(state);
  drawTotals(state, selection);
  drawLeftOut(state);
  drawList(state, rows, records);
  for (const id of ["nothing", "targets", "timeline", "charts"]) fill(byId(id));
  if (!rows.length) {
    drawNothing(state);
  } else if (view === "stances") {
    drawStances(state, selection);
  } else {
    drawTimeline(state, selection);
    drawCharts(state, selection);
  }
}

function listen() {
  addEventListener("popstate", () => {
    byId("picker").close();
    render();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input") || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    byId("search").focus();
  });

  const search = byId("search");
  const searches = (event) => event.isComposing || go({ q: search.value || null }, "search");
  search.addEventListener("input", searches);
  search.addEventListener("compositionend", searches);
  // A search that was finished, by Enter or by leaving the box, is a step of its own.
  search.addEventListener("change", () => history.state === "search" && history.replaceState(null, ""));

  for (const name of ["order", "by", "rank"])
    byId(name).onchange = ({ target }) => go({ [name]: target.value || null });
  for (const tab of byId("views").children)
    tab.onclick = () => go({ view: tab.dataset.view === "quotations" ? null : tab.dataset.view });
  byId("skip").onclick = () => byId("results").focus();
  byId("unfold").onclick = ({ target }) => (target.ariaExpanded = String(target.ariaExpanded !== "true"));
  byId("more").onclick = showMoreQuotes;
  byId("download").onclick = download;
  byId("explain").onclick = () => byId("help").showModal();
  byId("article").onclose = () => byId("article").open || articleClosed();
  document.querySelectorAll("dialog").forEach(makeClosable);
}
