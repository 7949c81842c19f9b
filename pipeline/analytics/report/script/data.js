// What is unpacked when the page opens. A row is a quotation's place in the page's order, which is newest first.
const data = {
  about: null,
  /** By name: `values`, in which "" is none, and for each row the index of its value in `codes`. */
  columns: {},
  /** By id: `name` and `role`. */
  speakers: new Map(),
  /** For each judgement of a stance, in the order of the rows: its row and its statement. */
  judgements: null,
  /** The first row of each block of text. */
  blocks: null,
  /** `word`, the pattern of one, and `simplified`, by Traditional character. */
  spelling: null,
};

async function loadData() {
  const sections = ["about", "values", "speakers", "facts", "blocks", "spelling"];
  const [about, values, speakers, facts, blocks, spelling] = await Promise.all(sections.map(readJson));
  const [rows, statements] = await Promise.all(["place", "statement"].map(readNumbers));
  const loadColumn = async (name) => (data.columns[name] = { values: values[name], codes: await readNumbers(name) });
  await Promise.all(Object.keys(values).map(loadColumn));
  for (const speaker of speakers) data.speakers.set(speaker.id, speaker);
  for (const fact of facts) data.columns[`${fact.owner}.${fact.key}`] = factColumn(fact.owner, new Map(fact.values));
  spelling.word = new RegExp(spelling.word, "gu");
  Object.assign(data, { about, blocks, spelling, judgements: { rows, statements } });
}

/** A fact that the user gave about speakers or outlets, such as `speaker.party`. */
function factColumn(owner, factOf) {
  const { values: ids, codes } = data.columns[owner];
  const facts = ids.map((id) => factOf.get(id) ?? "");
  const values = [...new Set(facts)];
  const codeOf = new Map(values.map((value, code) => [value, code]));
  const byOwner = facts.map((fact) => codeOf.get(fact));
  return { values, codes: codes.map((code) => byOwner[code]) };
}

const valueAt = (name, row) => data.columns[name].values[data.columns[name].codes[row]];

/** How many of the rising `numbers` are less than `limit`. */
function countBelow(numbers, limit) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

function stancesAt(row) {
  const { rows } = data.judgements;
  const stances = [];
  for (let at = countBelow(rows, row); rows[at] === row; at++) {
    stances.push({ target: valueAt("target", at), stance: valueAt("stance", at) });
  }
  return stances;
}
