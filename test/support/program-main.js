// The child process of program.js.
const fs = require('node:fs');
const path = require('node:path');
const v8 = require('node:v8');
const { evaluate } = require('./program-context');

async function main(directory) {
  const value = await evaluate({
    ...v8.deserialize(fs.readFileSync(path.join(directory, 'input'))),
    directory,
  });
  fs.writeFileSync(path.join(directory, 'result'), v8.serialize(value));
  finished = true;
}

// A promise that never settles ends Node quietly, which must not pass for success.
let finished = false;
process.on('beforeExit', () => {
  if (!finished) throw new Error('The program is waiting for something that cannot happen.');
});
main(process.argv[2]);
