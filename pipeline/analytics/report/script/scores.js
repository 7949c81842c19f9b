// Who stands where, in numbers: the rules of `stances_by` in stances.sql, over the selected judgements.
const Z = 1.96;

/** The judgements, parted by the code that `codeOf` gives each. */
function parted(judgements, codeOf) {
  const parts = new Map();
  for (const at of judgements) {
    const code = codeOf(at);
    if (!parts.has(code)) parts.set(code, []);
    parts.get(code).push(at);
  }
  return [...parts];
}

/** For one target: each value of the column `by` that has a statement, with its judgements and its standing. */
function standings(judgements, by) {
  const { values, codes } = data.columns[by];
  const groups = parted(judgements, (at) => codes[data.judgements.rows[at]]);
  return groups
    .map(([code, own]) => ({ value: values[code], count: own.length, judgements: own, ...standing(own) }))
    .filter(({ sides }) => sides.for + sides.against + sides.neutral > 0);
}

/** Statements by side, with copies counted once, and the score with the ends of Wilson's interval. */
function standing(judgements) {
  const sides = { for: 0, against: 0, neutral: 0 };
  const seen = new Set();
  for (const at of judgements) {
    const [side, statement] = [valueAt("side", at), data.judgements.statements[at]];
    if (side && !seen.has(statement)) sides[side]++;
    seen.add(statement);
  }
  const [lead, taken] = [sides.for - sides.against, sides.for + sides.against];
  if (!taken) return { sides, score: null, low: -2, high: 2 };
  const spread = Z * Math.sqrt((4 * sides.for * sides.against) / taken + Z * Z);
  return {
    sides,
    score: lead / taken,
    low: (lead - spread) / (taken + Z * Z),
    high: (lead + spread) / (taken + Z * Z),
  };
}

/** "Most for" goes by the low end of the interval, so that one remark does not outrank fifty. */
function ranked(groups, rank) {
  const lead = { for: (a, b) => b.low - a.low, against: (a, b) => a.high - b.high };
  return groups.sort((a, b) => (rank ? lead[rank](a, b) : 0) || byCount(a, b));
}
