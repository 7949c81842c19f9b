// Search, over the words that words.py writes.
let wordIndex;
let lastSearch = { query: "" };

const loadWords = once(async () => {
  const [words, lengths, vocabulary] = await Promise.all([
    readNumbers("words"),
    readNumbers("lengths"),
    readJson("vocabulary"),
  ]);
  const starts = new Uint32Array(lengths.length + 1);
  for (let row = 0; row < lengths.length; row++) starts[row + 1] = starts[row] + lengths[row];
  wordIndex = { words, starts, vocabulary: folded(vocabulary.join("\n")).split("\n") };
});

/** Without case, accents or Traditional characters. */
function folded(text) {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return plain.replace(/\p{sc=Han}/gu, (character) => data.spelling.simplified[character] ?? character);
}

/** A term is a run of words, as one test for each. Outside quotation marks, its last word may go on, unless it is a number. */
function termsOf(query) {
  const terms = [...query.matchAll(/["“”「『]([^"“”」』]*)["“”」』]?|[^\s"“”「『]+/g)].map(([text, quoted]) => {
    const words = (text.match(data.spelling.word) ?? []).map(folded);
    return words.map((wanted, at) => {
      const mayGoOn = quoted === undefined && at === words.length - 1 && !/\d$/.test(wanted);
      return mayGoOn ? (word) => word.startsWith(wanted) : (word) => word === wanted;
    });
  });
  return terms.filter((term) => term.length);
}

/** The rows that have every term. `loadWords` must be done, unless the query is empty. */
function found(query) {
  if (!query) return everyRow();
  if (query !== lastSearch.query) lastSearch = { query, rows: termsOf(query).reduce(withTerm, everyRow()) };
  return lastSearch.rows;
}

function withTerm(rows, term) {
  if (!rows.length) return rows;
  const { words, starts, vocabulary } = wordIndex;
  const fitting = term.map((test) => {
    const fits = new Uint8Array(vocabulary.length);
    for (let word = 0; word < fits.length; word++) if (test(vocabulary[word])) fits[word] = 1;
    return fits;
  });
  const [first] = fitting;
  return rows.filter((row) => {
    for (let at = starts[row], last = starts[row + 1] - term.length; at <= last; at++) {
      if (!first[words[at]]) continue;
      let length = 1;
      while (length < term.length && fitting[length][words[at + length]]) length++;
      if (length === term.length) return true;
    }
    return false;
  });
}

/** The text as nodes, with the terms marked. */
function highlighted(text, terms) {
  if (!text || !terms.length) return text;
  const matches = [...text.matchAll(data.spelling.word)];
  const words = matches.map(([word]) => folded(word));
  const nodes = [];
  let done = 0;
  matches.forEach(({ index: start }, at) => {
    const term = terms.find((tests) => tests.every((test, step) => test(words[at + step] ?? "")));
    if (!term || start < done) return;
    const last = matches[at + term.length - 1];
    const end = last.index + last[0].length;
    nodes.push(text.slice(done, start), make("mark.found", text.slice(start, end)));
    done = end;
  });
  return [...nodes, text.slice(done)];
}
