// What the file holds, whatever the filters.
function drawAbout() {
  const { description, selected, quotations, written, rejects } = data.about;
  const days = data.columns.day.values.filter(Boolean).sort();
  const published = days.length > 0 && `News of ${rangeName(days[0], days.at(-1))}`;
  fill(byId("scope"), dotted(published, description && `Only ${description}`));

  byId("limit").hidden = quotations === selected;
  fill(
    byId("limit"),
    make(
      "b",
      `This page holds the newest ${number(quotations)} of ${number(selected)} quotations, and every number on it counts only those. `,
    ),
    "For the others, ask for a narrower report: ",
    make("code", "quotemill report"),
    " takes ",
    make("code", "--since, --until, --outlet"),
    " and ",
    make("code", "--speaker"),
    ".",
  );

  const reasons = rejects.map(([reason, count]) => `${number(count)} ${reason.replaceAll("_", " ")}`);
  fill(
    byId("about"),
    `It was made on ${dayName(written)}, holds ${counted(quotations, "quotation")} from the current version of each story, and needs no network. `,
    reasons.length > 0 && `Input that was left out of the whole dataset: ${reasons.join(", ")}.`,
  );
}
