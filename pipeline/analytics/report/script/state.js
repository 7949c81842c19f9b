// The reader's view is the part of the address after "#", so that a reload, Back, Forward and a bookmark all keep it.
const readState = () => new URLSearchParams(location.hash.slice(1));

/** A copy with each name set to a value, a list of values, or nothing for null. */
function changed(state, changes) {
  const next = new URLSearchParams(state);
  for (const [name, values] of Object.entries(changes)) {
    next.delete(name);
    for (const value of [values ?? []].flat()) next.append(name, value);
  }
  return next;
}

/** Changes in a row with the same `step`, such as the letters of one search, are one step back together. */
function go(changes, step = null) {
  const hash = `#${changed(readState(), changes)}`;
  if (hash !== (location.hash || "#"))
    history[step && history.state === step ? "replaceState" : "pushState"](step, "", hash);
  return render();
}

/** From a chart to the quotations behind it. */
async function drillDown(changes) {
  await go({ view: null, ...changes });
  if (byId("controls").getBoundingClientRect().top < 0) byId("controls").scrollIntoView();
}

function viewOf(state) {
  const view = state.get("view");
  return view === "charts" || (view === "stances" && data.judgements.rows.length) ? view : "quotations";
}

const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text));

function datesOf(state) {
  const [from, to] = ["from", "to"].map((name) => (isDay(state.get(name)) ? state.get(name) : ""));
  return { from, to, undated: state.has("undated") };
}

/** Unless told otherwise, the page counts as the views do: what was asserted, and for stances what was denied too. */
function statusesOf(state) {
  if (state.has("status")) return state.getAll("status").filter((status) => status !== "any");
  const ofStances = viewOf(state) === "stances" || state.has("target") || state.has("stance");
  const unclassified = data.columns.status.values.filter((status) => status === "");
  return ["asserted", ...(ofStances ? ["denied"] : []), ...unclassified];
}

/** The values that a facet lets through. None means all. */
const chosenValues = (state, name) => (name === "status" ? statusesOf(state) : state.getAll(name));

const choosing = (name, values) => ({ [name]: name === "status" && !values.length ? "any" : values });
