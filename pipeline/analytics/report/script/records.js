// The text of a quotation and its article, from the blocks that articles.py writes.
const BLOCKS_KEPT = 100;
const unpackedBlocks = new Map();

const quoteIds = once(() => readJson("ids"));

async function readBlock(block) {
  const articles = await readJson(`block-${block}`);
  return articles.flatMap((article) =>
    article.quotes.map(([source, cue, content, role, relayedBy, confidence, corrected, spans]) => {
      return { article, source, cue, content, role, relayedBy, confidence, corrected, spans };
    }),
  );
}

async function recordAt(row) {
  const block = countBelow(data.blocks, row + 1) - 1;
  if (!unpackedBlocks.has(block)) {
    if (unpackedBlocks.size === BLOCKS_KEPT) unpackedBlocks.delete(unpackedBlocks.keys().next().value);
    unpackedBlocks.set(block, readBlock(block));
  }
  const record = (await unpackedBlocks.get(block))[row - data.blocks[block]];
  return { ...record, row, speaker: data.speakers.get(valueAt("speaker", row))?.name };
}

const recordsAt = (rows) => Promise.all(Array.from(rows, recordAt));
