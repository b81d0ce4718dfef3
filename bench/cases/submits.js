// A WebGPU program that does nothing but submit, under a plain `run`: by the layer and by WebGPU's queries.
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { root } = require('../../test/support/process');
const { interleave, median } = require('../support');
const { commandOf, statedCostOf, verdictOn } = require('../traced-run');
const { startTurns } = require('../turns');

const APP = path.join(root, 'examples/clients/submits-app.mjs');
const VARIANTS = { plain: null, layer: [], queries: ['--api=webgpu'] };
const ROUNDS = 7;
/** Each process of a bursty program waits this long before its turn, and so three times as long between two. */
const PAUSE_MS = 700;
const BURST_SECONDS = 20;

async function burstRates(commands) {
  const processes = Object.entries(commands).map(([name, args]) => [
    name,
    startTurns(process.execPath, args),
  ]);
  const trials = processes.map(([name, { turn }]) => [name, () => sleep(PAUSE_MS).then(() => turn())]);
  const rates = await interleave(Object.fromEntries(trials), BURST_SECONDS);
  await Promise.all(processes.map(([, { end }]) => end()));
  return rates;
}

const rateOf = (args) => Number(execFileSync(process.execPath, args, { encoding: 'utf8', stdio: 'pipe' }));

function steadyRates(commands) {
  const rounds = Array.from({ length: ROUNDS }, () => Object.values(commands).map(rateOf));
  return Object.fromEntries(
    Object.keys(commands).map((name, i) => [name, median(rounds.map((round) => round[i]))]),
  );
}

/** With `turns`, the program works in bursts. */
module.exports = async (scratch, ...args) => {
  const isBursty = args.includes('turns');
  const traceOf = (name) => path.join(scratch, `${name}.gputrace`);
  const commands = Object.entries(VARIANTS).map(([name, flags]) => [
    name,
    commandOf([APP, ...args], traceOf(name), flags),
  ]);
  const rates = await (isBursty ? burstRates : steadyRates)(Object.fromEntries(commands));

  function figuresOf(name) {
    const figures = { rate: rates[name], stated: statedCostOf(traceOf(name)) };
    if (isBursty) return figures;
    rateOf(commandOf([APP, ...args], traceOf('coarse'), [...VARIANTS[name], '--detail=submit']));
    // The limit may begin in the middle of the measured submits, so the cost is that of the verdict on just those.
    figures.stated.share = verdictOn(traceOf(name), args[0] / rates[name]).tracerShare;
    return { ...figures, verdicts: [name, 'coarse'].map((each) => verdictOn(traceOf(each))) };
  }
  return { plain: rates.plain, layer: figuresOf('layer'), queries: figuresOf('queries') };
};
