// llama.cpp's tokens a second. Two processes of it differ by some percent for no reason of ours, so the small
// difference that `submit` makes is taken within one, whose tracer comes and goes.
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { createInterface } = require('node:readline');
const { cli, root } = require('../../test/support/process');
const { interleave } = require('../support');

const clients = path.join(root, 'examples/clients');
/** Each layer is 0.8 GB of weights. */
const LARGE = ['--embedding', '4096', '--feed-forward', '11008', '--heads', '32', '--layers'];

function start(args, env) {
  const child = spawn(process.execPath, args, {
    env: { GGML_VK_VISIBLE_DEVICES: '0', ...process.env, ...env },
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let complaint = '';
  child.stderr.on('data', (text) => (complaint = `${complaint}${text}`.slice(-2000)));
  return {
    async turn(detail = '') {
      child.stdin.write(`${detail}\n`);
      const { value } = await lines.next();
      if (!(value > 0)) throw new Error(`llama.cpp gave no rate.\n${complaint}`);
      return Number(value);
    },
    end() {
      child.stdin.end();
      return once(child, 'close');
    },
  };
}

/** The first turn of each waits for its model and its shaders. */
async function race(trials, seconds) {
  for (const trial of Object.values(trials)) await trial();
  return interleave(trials, seconds);
}

/** With `layers` empty, the model is a tiny one. */
module.exports = async (scratch, layers) => {
  if (!fs.existsSync(path.join(root, 'examples/node_modules/node-llama-cpp'))) {
    return { missing: 'node-llama-cpp: run `npm run demo`' };
  }
  const model = path.join(scratch, 'model.gguf');
  execFileSync(process.execPath, [
    path.join(clients, 'make-gguf.mjs'),
    model,
    ...(layers ? [...LARGE, layers] : []),
  ]);

  const client = [path.join(clients, 'llama-rate.mjs'), model, layers ? '32' : '8'];
  const trace = path.join(scratch, 'llama.gputrace');
  const toggled = start([...client, trace]);
  const plain = start(client);
  const coarse = await race(
    { off: () => toggled.turn(), submit: () => toggled.turn('submit'), plain: plain.turn },
    20,
  );
  await Promise.all([toggled.end(), plain.end()]);

  const traced = start([cli, 'run', '-o', trace, process.execPath, ...client]);
  const logged = start(client, { GGML_VK_PERF_LOGGER: '1' });
  const fine = await race({ dispatch: traced.turn, logger: logged.turn }, 8);
  await Promise.all([traced.end(), logged.end()]);
  return { ...coarse, ...fine };
};
