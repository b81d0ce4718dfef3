// A child process that takes a turn for each line on its stdin, and answers with a number.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { createInterface } = require('node:readline');

function startTurns(file, args, env) {
  const child = spawn(file, args, { env });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let complaint = '';
  child.stderr.on('data', (text) => (complaint = `${complaint}${text}`.slice(-2000)));
  return {
    async turn(line = '') {
      child.stdin.write(`${line}\n`);
      const { value } = await lines.next();
      if (!value || !Number.isFinite(Number(value)))
        throw new Error(`${args.join(' ')} gave no figure.\n${complaint}`);
      return Number(value);
    },
    end() {
      child.stdin.end();
      return once(child, 'close');
    },
  };
}

module.exports = { startTurns };
