// Unpacking the sections that packing.py writes.
async function unpack(name) {
  const packed = atob(byId(`data-${name}`).textContent);
  const bytes = new Uint8Array(packed.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = packed.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate")));
}

const readJson = async (name) => (await unpack(name)).json();

async function readNumbers(name) {
  const bytes = new Uint8Array(await (await unpack(name)).arrayBuffer());
  const width = bytes[0];
  const numbers = new Uint32Array((bytes.length - 1) / width);
  for (let plane = 0; plane < width; plane++) {
    const start = 1 + plane * numbers.length;
    for (let at = 0; at < numbers.length; at++) numbers[at] |= bytes[start + at] << (8 * plane);
  }
  return numbers;
}

/** A function that calls `load` the first time, and gives the same result ever after. */
function once(load) {
  let result;
  return () => (result ??= load());
}
