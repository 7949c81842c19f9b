"use strict";
// Text from the dataset only ever reaches the page as text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const filters = byId("filters").elements;
const number = (value) => value.toLocaleString("en");
const ROLES = ["source", "cue", "content"];
const PAGE = 50;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

// Offsets count code points, and JavaScript's strings do not.
const characters = (article) => (/[\ud800-\udfff]/.test(article.text) ? Array.from(article.text) : article.text);
const cut = (text, start, end) => [].concat(text.slice(start, end)).join("");

const quotes = data.articles
  .flatMap((article) => {
    const text = characters(article);
    return article.quotes.map((quote) => {
      const [source, cue, content] = quote.spans.map((spans) => spans.map((span) => cut(text, ...span)).join(" "));
      const words = [quote.speaker, source, cue, content].join(" ").toLowerCase();
      return { ...quote, article, source, cue, content, words, outlet: article.outlet ?? "(none)" };
    });
  })
  .sort((a, b) => (b.article.day ?? "").localeCompare(a.article.day ?? ""));

function bars(id, rows, filter) {
  const most = Math.max(...rows.map((row) => row.count));
  for (const { name, note, count } of rows) {
    const label = make("span", "", name, make("span", "faint", note ? ` ${note}` : ""));
    const bar = make(filter ? "button" : "div", "bar", label, make("span", "", number(count)));
    bar.style.background = `linear-gradient(to right, var(--bar) ${(100 * count) / most}%, transparent 0)`;
    if (filter) {
      filter.add(new Option(name, name));
      bar.addEventListener("click", () => {
        filter.value = filter.value === name ? "" : name;
        if (filter === filters.cueClass) filters.asserted.checked = !filter.value;
        list();
      });
    }
    byId(id).append(bar);
  }
  if (!rows.length) byId(id).append(make("div", "faint", "None"));
}

function timeline() {
  if (!data.days.length) return byId("span").append("No dated quotations");
  const [first, last] = [data.days[0][0], data.days.at(-1)[0]].map((day) => Date.parse(day));
  const days = (last - first) / 864e5;
  const [unit, width] = days < 150 ? ["day", 10] : days < 4500 ? ["month", 7] : ["year", 4];
  const counts = new Map();
  for (let at = first; at <= last; at += unit === "year" ? 300 * 864e5 : 864e5) counts.set(new Date(at).toISOString().slice(0, width), 0);
  for (const [day, count] of data.days) counts.set(day.slice(0, width), (counts.get(day.slice(0, width)) ?? 0) + count);
  const most = Math.max(...counts.values());
  for (const [period, count] of counts) {
    const column = byId("days").appendChild(make("div", ""));
    column.style.height = `${(100 * count) / most}%`;
    column.title = `${period}: ${number(count)}`;
  }
  byId("period").textContent = `Quotations by ${unit} (at most ${number(most)})`;
  byId("span").append(make("span", "", data.days[0][0]), make("span", "", data.days.at(-1)[0]));
}

function show(quote) {
  const { article } = quote;
  const text = characters(article);
  const spans = quote.spans.flatMap((some, role) => some.map((span) => [...span, ROLES[role]])).sort((a, b) => a[0] - b[0]);
  let at = 0;
  const pieces = spans.flatMap(([start, end, role]) => {
    const before = cut(text, at, start);
    at = end;
    return [before, make("mark", role, cut(text, start, end))];
  });
  byId("text").replaceChildren(...pieces, cut(text, at));
  byId("text").lang = byId("title").lang = article.language;
  byId("title").textContent = article.title ?? "Untitled";
  byId("origin").textContent = [article.outlet, article.day, article.url].filter(Boolean).join(" · ");
  byId("article").showModal();
  byId("text").querySelector("mark").scrollIntoView({ block: "center" });
}

function list(count = PAGE) {
  const search = filters.search.value.trim().toLowerCase();
  const matching = quotes.filter(
    (quote) =>
      ["speaker", "outlet", "cueClass"].every((name) => !filters[name].value || quote[name] === filters[name].value) &&
      (quote.asserted || !filters.asserted.checked) &&
      quote.confidence >= filters.least.value &&
      quote.words.includes(search),
  );
  const rows = matching.slice(0, count).map((quote) => {
    const facts = [quote.outlet, quote.article.day, quote.kind, quote.asserted ? "" : "not asserted", quote.confidence.toFixed(2)];
    const said = make("span", "", make("b", "", quote.speaker ?? quote.source), " ", make("i", "", quote.cue), " ", quote.content);
    said.lang = quote.article.language;
    const row = make("button", "quote", said, make("span", "faint", facts.filter(Boolean).join(" · ")));
    row.addEventListener("click", () => show(quote));
    return row;
  });
  byId("quotes").replaceChildren(...rows);
  const sample = ` in a sample of ${number(quotes.length)} of all ${number(total)}. The totals cover everything`;
  byId("shown").textContent = `${number(matching.length)} matching${quotes.length < total ? sample : ""}.`;
  byId("more").hidden = matching.length <= count;
}

const [[articles, total, asserted, speakers]] = data.counts;
const named = (rows) => rows.map(([name, count]) => ({ name, count }));
byId("summary").textContent =
  `${number(total)} quotations in ${number(articles)} articles; ${number(asserted)} asserted, ` +
  `by ${number(speakers)} named speakers and others.${data.selection ? ` Selected: ${data.selection}.` : ""}`;
bars("speakers", data.speakers.map(([name, note, count]) => ({ name, note, count })), filters.speaker);
bars("outlets", named(data.outlets), filters.outlet);
bars("classes", named(data.classes), filters.cueClass);
bars("confidence", data.confidence.map(([tenth, count]) => ({ name: `${(tenth / 10).toFixed(1)} to ${((tenth + 1) / 10).toFixed(1)}`, count })));
bars("rejects", named(data.rejects));
timeline();
list();
byId("filters").addEventListener("input", () => list());
byId("filters").addEventListener("reset", () => setTimeout(list));
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => list(byId("quotes").children.length + PAGE));
byId("close").addEventListener("click", () => byId("article").close());
