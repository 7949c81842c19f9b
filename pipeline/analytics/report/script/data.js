// What is unpacked when the page opens. A row is a quotation's place in the page's order, which is newest first.
const data = {
  about: null,
  /** By name: `values`, in which "" is none, and for each row the index of its value in `codes`. */
  columns: {},
  /** By id: `name`, `role` and `facts`. */
  speakers: new Map(),
  /** For each judgement of a stance, in the order of the rows: its row and its statement. */
  judgements: null,
  /** The first row of each block of text. */
  blocks: null,
  /** `word`, the pattern of one, and `simplified`, by Traditional character. */
  spelling: null,
};

async function loadData() {
  const sections = ["about", "values", "speakers", "blocks", "spelling"];
  const [about, values, speakers, blocks, spelling] = await Promise.all(sections.map(readJson));
  const [rows, statements] = await Promise.all(["place", "statement"].map(readNumbers));
  const loadColumn = async (name) => (data.columns[name] = { values: values[name], codes: await readNumbers(name) });
  await Promise.all(Object.keys(values).map(loadColumn));
  for (const { id, name, role, facts } of speakers) {
    data.speakers.set(id, { name, role, facts: new Map(facts?.map(({ key, value }) => [key, value])) });
  }
  spelling.word = new RegExp(spelling.word, "gu");
  Object.assign(data, { about, blocks, spelling, judgements: { rows, statements } });
  for (const key of factKeys()) data.columns[`fact.${key}`] = factColumn(key);
}

/** Gender has a column of its own. */
function factKeys() {
  const keys = new Set([...data.speakers.values()].flatMap(({ facts }) => [...facts.keys()]));
  return [...keys].filter((key) => key !== "gender").sort();
}

function factColumn(key) {
  const { values: ids, codes } = data.columns.speaker;
  const facts = ids.map((id) => data.speakers.get(id)?.facts.get(key) ?? "");
  const values = [...new Set(facts)];
  const codeOf = new Map(values.map((value, code) => [value, code]));
  const bySpeaker = facts.map((fact) => codeOf.get(fact));
  return { values, codes: codes.map((speaker) => bySpeaker[speaker]) };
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
