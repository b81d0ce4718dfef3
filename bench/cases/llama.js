// llama.cpp's tokens a second. Two processes of it differ by some percent for no reason of ours, so the small
// difference that `submit` makes is taken within one, whose tracer comes and goes.
const path = require('node:path');
const { cli } = require('../../test/support/process');
const { largeModel, makeClient, missing, race, start } = require('../llama-client');

/** With `layers` empty, the model is a tiny one. */
module.exports = async (scratch, layers) => {
  if (missing) return { missing };
  const client = makeClient(scratch, layers ? largeModel(layers) : []);
  const trace = path.join(scratch, 'llama.gputrace');
  const toggled = start([...client, trace]);
  const plain = start(client);
  const coarse = await race(
    { off: () => toggled.turn(), submit: () => toggled.turn('submit'), plain: plain.turn },
    20,
  );
  await Promise.all([toggled.end(), plain.end()]);

  const traced = start([cli, 'run', '-o', trace, '--overhead=off', process.execPath, ...client]);
  const logged = start(client, { GGML_VK_PERF_LOGGER: '1' });
  const fine = await race({ dispatch: traced.turn, logger: logged.turn }, 8);
  await Promise.all([traced.end(), logged.end()]);
  return { ...coarse, ...fine };
};
