// llama.cpp on a generated model, in processes that take turns.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { root } = require('../test/support/process');
const { interleave } = require('./support');
const { startTurns } = require('./turns');

const clients = path.join(root, 'examples/clients');

/** Each layer is 0.8 GB of weights. */
const largeModel = (layers) => [
  '--embedding',
  '4096',
  '--feed-forward',
  '11008',
  '--heads',
  '32',
  '--layers',
  layers,
];

const missing = fs.existsSync(path.join(root, 'examples/node_modules/node-llama-cpp'))
  ? undefined
  : 'node-llama-cpp: run `npm run demo`';

/** Writes a model, and returns the arguments of a program that decodes with it. Without flags the model is tiny. */
function makeClient(scratch, flags) {
  const model = path.join(scratch, 'model.gguf');
  execFileSync(process.execPath, [path.join(clients, 'make-gguf.mjs'), model, ...flags]);
  return [path.join(clients, 'llama-rate.mjs'), model, flags.length > 0 ? '32' : '8'];
}

/** Each turn gives tokens a second. */
const start = (args, env) =>
  startTurns(process.execPath, args, { GGML_VK_VISIBLE_DEVICES: '0', ...process.env, ...env });

/** The first turn of each waits for its model and its shaders. */
async function race(trials, seconds) {
  for (const trial of Object.values(trials)) await trial();
  return interleave(trials, seconds);
}

module.exports = { largeModel, makeClient, missing, race, start };
