// What `gpu-tracer run` adds to a short command, from its start to the end of its summary.
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { elapsedNs, interleave } = require('../support');

const CLI = path.join(__dirname, '../../dist/cli/main.js');
const ONE_DISPATCH = `const gpu = new (require(${JSON.stringify(path.join(__dirname, '../support'))}).Gpu)();
  gpu.begin();
  gpu.record({ dispatches: 1, groups: 1 });
  gpu.end();
  gpu.submit();`;

module.exports = async (scratch) => {
  // With this set, every start of Node spends tens of milliseconds reading certificates.
  delete process.env.NODE_EXTRA_CA_CERTS;
  const node = (...args) => elapsedNs(() => execFileSync(process.execPath, args, { stdio: 'ignore' })) / 1e6;
  const output = path.join(scratch, 'launch.gputrace');
  // Each round is a difference, so that a drift in the machine's speed cancels out.
  const addedMs = (script) => () =>
    node(CLI, 'run', '-o', output, process.execPath, '-e', script) - node('-e', script);
  return interleave({ emptyMs: addedMs('0'), tracedMs: addedMs(ONE_DISPATCH) }, 12);
};
