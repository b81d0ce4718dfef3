// Reads the table of docs/reference/sources.md that says which source cannot keep which promise.
const fs = require('node:fs');
const path = require('node:path');
const { root } = require('../process');

function rowsUnder(heading) {
  const page = fs.readFileSync(path.join(root, 'docs/reference/sources.md'), 'utf8');
  const section = page.split(/^## /m).find((text) => text.startsWith(heading));
  const rows = section.match(/^\|.*/gm).slice(2);
  return rows.map((row) =>
    row
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
}

/** The names of the promises. */
const PROMISES = rowsUnder('What every source promises').map(([name]) => name);

const EXCEPTIONS = rowsUnder('What a source cannot promise').map(([promises, sources]) => ({
  promises: promises.split(', '),
  sources: sources.split(', '),
}));

const isExcepted = (promise, source) =>
  EXCEPTIONS.some(({ promises, sources }) => promises.includes(promise) && sources.includes(source));

module.exports = { EXCEPTIONS, isExcepted, PROMISES };
