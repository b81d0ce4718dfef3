// llama.cpp under `run`: what the default and a tight limit cost, what each says that it costs, and whether the default
// gives the verdict of a coarse trace and the shares of a full one.
const path = require('node:path');
const { largeModel, makeClient, missing, race, start } = require('../llama-client');
const { median } = require('../support');
const { commandOf, reportOn, statedCostOf, verdictOn } = require('../traced-run');

const MODELS = {
  tiny: [],
  '1.6 GB': ['--embedding', '1024', '--feed-forward', '4096', '--heads', '16', '--layers', '24'],
  '6.5 GB': largeModel('8'),
};
/** Two processes differ by more than the targets allow, so the median of several of each kind is taken. */
const COPIES = { tiny: 1, '1.6 GB': 7, '6.5 GB': 3 };
const RACERS = { plain: null, default: [], tight: ['--overhead', '2', '--no-names'] };
/** These run one after the other, because a verdict counts the time in which a process waits for its turn. */
const ALONE = { default: [], coarse: ['--detail', 'submit'], full: ['--overhead', 'off'] };
const TURNS_ALONE = 40;
const TOP_KERNELS = 10;

const sharesOf = (trace) =>
  reportOn(trace).zones.flatMap(({ kind, name, share }) => (kind === 'dispatch' ? [[name, share]] : []));

module.exports = async (scratch, model) => {
  if (missing) return { missing };
  const client = makeClient(scratch, MODELS[model]);
  const traceOf = (name) => path.join(scratch, `${name}.gputrace`);
  const copiesOf = (kind) => Array.from({ length: COPIES[model] }, (_, i) => `${kind}${i}`);

  const racers = Object.entries(RACERS).flatMap(([kind, flags]) =>
    copiesOf(kind).map((name) => [name, start(commandOf(client, traceOf(name), flags))]),
  );
  const rates = await race(Object.fromEntries(racers.map(([name, { turn }]) => [name, turn])), 30);
  await Promise.all(racers.map(([, { end }]) => end()));

  for (const [name, flags] of Object.entries(ALONE)) {
    const { turn, end } = start(commandOf(client, traceOf(name), flags));
    for (let i = 0; i < TURNS_ALONE; i++) await turn();
    await end();
  }
  const sampledShares = new Map(sharesOf(traceOf('default')));
  const errors = sharesOf(traceOf('full'))
    .slice(0, TOP_KERNELS)
    .map(([name, share]) => Math.abs(share - (sampledShares.get(name) ?? 0)));
  const figuresOf = (kind) => ({
    rate: median(copiesOf(kind).map((name) => rates[name])),
    stated: RACERS[kind] && statedCostOf(traceOf(`${kind}0`)),
  });
  return {
    ...Object.fromEntries(Object.keys(RACERS).map((kind) => [kind, figuresOf(kind)])),
    verdicts: ['default', 'coarse'].map((name) => verdictOn(traceOf(name))),
    shareError: Math.max(...errors),
    rates,
  };
};
