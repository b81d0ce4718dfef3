// Reads how CMake compiles each file.
const fs = require('node:fs');
const path = require('node:path');
const { fail, root } = require('./shell');

const DATABASE = path.join(root, 'build/compile_commands.json');

/** Its entries, each with `sources`: the files that a unit of a unity build includes, or else the file itself. */
function compileCommands() {
  if (!fs.existsSync(DATABASE)) fail('run `npm run build` first.');
  const included = (unit) => fs.readFileSync(unit, 'utf8').match(/(?<=^#include ").+(?=")/gm);
  return JSON.parse(fs.readFileSync(DATABASE, 'utf8')).map((entry) => ({
    ...entry,
    sources: path.basename(path.dirname(entry.file)) === 'Unity' ? included(entry.file) : [entry.file],
  }));
}

module.exports = { compileCommands };
