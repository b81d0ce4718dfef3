// llama.cpp's tokens a second, in four processes that take turns.
const { execFileSync, spawn } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { createInterface } = require('node:readline');
const { cli, root } = require('../../test/support/process');
const { interleave } = require('../support');

const clients = path.join(root, 'examples/clients');
/** 6 GB of weights, which keep a large GPU busy for milliseconds a token. */
const LARGE = ['--embedding', '4096', '--feed-forward', '11008', '--layers', '8', '--heads', '32'];

module.exports = async (scratch, size) => {
  if (!fs.existsSync(path.join(root, 'examples/node_modules/node-llama-cpp'))) {
    return { missing: 'node-llama-cpp: run `npm run demo`' };
  }
  const model = path.join(scratch, 'model.gguf');
  execFileSync(process.execPath, [
    path.join(clients, 'make-gguf.mjs'),
    model,
    ...(size === 'large' ? LARGE : []),
  ]);

  const children = [];
  function start(detail, env) {
    const traced = [
      cli,
      'run',
      '--detail',
      detail,
      '-o',
      path.join(scratch, `${detail}.gputrace`),
      process.execPath,
    ];
    const args = [
      ...(detail ? traced : []),
      path.join(clients, 'llama-rate.mjs'),
      model,
      size === 'large' ? 96 : 8,
    ];
    const child = spawn(process.execPath, args.map(String), {
      env: { GGML_VK_VISIBLE_DEVICES: '0', ...process.env, ...env },
    });
    let complaint = '';
    child.stderr.on('data', (text) => (complaint = `${complaint}${text}`.slice(-2000)));
    children.push(child);
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    return async () => {
      child.stdin.write('\n');
      const { value } = await lines.next();
      if (!(value > 0)) throw new Error(`llama.cpp gave no rate.\n${complaint}`);
      return Number(value);
    };
  }
  const trials = {
    plain: start(),
    submit: start('submit'),
    dispatch: start('dispatch'),
    logger: start(undefined, { GGML_VK_PERF_LOGGER: '1' }),
  };
  try {
    await Promise.all(Object.values(trials).map((trial) => trial()));
    return await interleave(trials, 20);
  } finally {
    for (const child of children) child.stdin.end();
  }
};
