// The columns that a reader can filter by, and the words for them. `values` lists `[value, label, explanation]`.
const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });

const FACETS = {
  speaker: {
    title: "Speaker",
    none: "No name given",
    label: (id) => data.speakers.get(id)?.name,
    note: (id) => data.speakers.get(id)?.role,
  },
  outlet: { title: "Outlet", none: "No outlet given" },
  target: { title: "Target", help: "A policy, person, body or claim on which stances were judged." },
  stance: {
    title: "Stance",
    help: "Towards the chosen target, or else towards any.",
    values: [
      ["for", "For"],
      ["neutral", "Neutral", "no side, or no telling"],
      ["against", "Against"],
    ],
  },
  status: {
    title: "Said or denied",
    help: "Whether the speaker really put it forward.",
    values: [
      ["asserted", "Asserted", "really put forward"],
      ["denied", "Denied", "“denied that…”, “did not say…”"],
      ["unasserted", "Not asserted", "thought, wanted, asked or supposed"],
    ],
  },
  kind: {
    title: "Kind",
    values: [
      ["direct", "Direct", "in quotation marks"],
      ["mixed", "Mixed", "partly in quotation marks"],
      ["indirect", "Indirect", "paraphrased"],
    ],
  },
  type: {
    title: "Speaker type",
    values: [
      ["person", "Person"],
      ["organisation", "Organisation"],
      ["group", "Group", "“critics”, “residents”"],
      ["anonymous", "Anonymous", "identity withheld"],
      ["document", "Document"],
      ["unknown", "Unknown"],
    ],
  },
  gender: {
    title: "Gender",
    none: "Unknown, or no named person",
    help: "Never guessed from a name.",
    label: (gender) => capitalised(gender),
  },
  cue: {
    title: "Cue",
    help: "The words that introduce a quotation.",
    values: [
      ["speech", "Speech", "said, warned"],
      ["support", "Support", "praised, backed"],
      ["oppose", "Opposition", "condemned, rejected"],
      ["evidence", "Evidence", "showed, found"],
      ["question", "Question", "asked, wondered"],
      ["belief", "Belief", "thinks, expects"],
      ["feeling", "Feeling", "fears, loves"],
      ["intent", "Intent", "wants, plans"],
      ["other", "Other"],
    ],
  },
  language: { title: "Language", label: (code) => (/^[a-z]{2,3}$/.test(code) ? LANGUAGES.of(code) : code) },
  confidence: {
    title: "Confidence",
    help: "The chance that the right words and source were marked, not that the statement is true.",
    values: [
      ["90", "90% or more"],
      ["70", "70% to 90%"],
      ["50", "50% to 70%"],
      ["0", "Under 50%"],
    ],
  },
};

const factNames = () => Object.keys(data.columns).filter((name) => name.includes("."));
const isOfStances = (name) => name === "target" || name === "stance";
const facet = (name) =>
  FACETS[name] ?? { title: capitalised(name.replace(/^speaker\./, "").replace(/[._]/g, " ")), none: "Not given" };

function facetNames() {
  const names = Object.keys(FACETS);
  names.splice(names.indexOf("gender") + 1, 0, ...factNames());
  return names;
}

/** A facet in which every row is alike is not offered. */
const isTelling = (name) => data.columns[name].values.length > (isOfStances(name) ? 0 : 1);

const described = (name, value) => facet(name).values?.find(([listed]) => listed === value);
const noteOf = (name, value) => described(name, value)?.[2] ?? facet(name).note?.(value);

function labelOf(name, value) {
  const { label, none = "Not classified" } = facet(name);
  return value === "" ? none : (described(name, value)?.[1] ?? label?.(value) ?? value);
}

/** Sort `{value, count}` as the facet lists its values, or else by count. */
function inOrder(name, entries) {
  const { values } = facet(name);
  if (!values) return entries.sort(byCount);
  const place = ({ value }) => (described(name, value) ? values.indexOf(described(name, value)) : values.length);
  return entries.sort((a, b) => place(a) - place(b));
}
