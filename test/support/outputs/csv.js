/** RFC 4180, into an object for each row. */
function parseCsv(text) {
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^",\n]*))([,\n])/gy)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? plain);
    if (end === '\n') rows.push([]);
  }
  const [header, ...body] = rows.slice(0, -1);
  return body.map((cells) => Object.fromEntries(cells.map((cell, i) => [header[i], cell])));
}

module.exports = { parseCsv };
