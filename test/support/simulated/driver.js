// Finds the simulated driver, and steers it from inside the process that uses it.
const fs = require('node:fs');
const path = require('node:path');
const { driver } = require('../drivers');

const directory = path.resolve(__dirname, '../../../build/Release');
const manifest = path.join(directory, 'sim_driver.json');
const hostClock = path.join(directory, 'sim_host_clock.so');
let skip;

const format = (settings) =>
  Object.entries(settings)
    .map(([key, value]) => `${key}=${value}`)
    .join(';');

/** The environment that selects the simulated driver, with these settings. */
function simulated(settings = {}) {
  if (!fs.existsSync(manifest)) throw new Error(`${manifest} is missing. Run \`npm run build\`.`);
  return { ...driver(manifest), SIM_DRIVER: format(settings) };
}

/** The environment in which `skipTime` works. */
function simulatedHostClock() {
  if (!fs.existsSync(hostClock)) throw new Error(`${hostClock} is missing. Run \`npm run build\`.`);
  return { LD_PRELOAD: hostClock };
}

/** Moves the monotonic clocks of this process forward. */
function skipTime(ms) {
  skip ??= require('koffi').load(hostClock).func('void simSkipTime(int64_t)');
  skip(Math.round(ms * 1e6));
}

/** The breaches of Vulkan's rules that the driver reported on `stderr`, each once. */
function breaches(stderr) {
  return [
    ...new Set([...stderr.matchAll(/^simulated driver: breach: (.*?)\r?$/gm)].map((match) => match[1])),
  ];
}

const libraryFunctions = new Map();

/** The library is loaded on first use: to a tracer, a driver that is there before it means that it came late. */
function bind(prototype) {
  return (...args) => {
    if (!libraryFunctions.has(prototype)) {
      const { ICD } = JSON.parse(fs.readFileSync(manifest, 'utf8'));
      const library = require('koffi').load(path.join(directory, ICD.library_path));
      libraryFunctions.set(prototype, library.func(prototype));
    }
    return libraryFunctions.get(prototype)(...args);
  };
}

/** The controls of the driver in this process. */
function controls() {
  const set = bind('bool simSet(const char *)');
  const take = bind('uint32_t simTakeRuns(void *, uint32_t)');
  return {
    set(settings) {
      if (!set(format(settings)))
        throw new Error(`The simulated driver does not understand ${format(settings)}`);
    },
    count: bind('int64_t simCount(const char *)'),
    /** The true times of the work that has started since the last call, in order. */
    takeRuns() {
      const runs = [];
      const words = new BigInt64Array(4 * 1024);
      for (let count; (count = take(words, 1024)) > 0;) {
        for (let i = 0; i < 4 * count; i += 4) {
          runs.push({
            tag: Number(words[i]),
            queue: Number(words[i + 1]),
            startNs: words[i + 2],
            endNs: words[i + 3],
          });
        }
      }
      return runs;
    },
  };
}

module.exports = { breaches, controls, directory, simulated, simulatedHostClock, skipTime };
