// Finds the simulated driver, and steers it from inside the process that uses it.
const fs = require('node:fs');
const path = require('node:path');
const { driver } = require('../drivers');

const directory = path.resolve(__dirname, '../../../build/Release');
const manifest = path.join(directory, 'sim_driver.json');
const hostClock = path.join(directory, 'sim_host_clock.so');

const format = (settings) =>
  Object.entries(settings)
    .map(([key, value]) => `${key}=${value}`)
    .join(';');

/** The environment that selects the simulated driver, with these settings. */
function simulated(settings = {}) {
  if (!fs.existsSync(manifest)) throw new Error(`${manifest} is missing. Run \`npm run build\`.`);
  return { ...driver(manifest), SIM_DRIVER: format(settings) };
}

/** The environment in which `skipTime`, `stepTime` and `atTime` work. */
function simulatedHostClock() {
  if (!fs.existsSync(hostClock)) throw new Error(`${hostClock} is missing. Run \`npm run build\`.`);
  // A sanitizer's runtime must come first.
  return { LD_PRELOAD: [process.env.GPU_TRACER_TEST_PRELOAD, hostClock].filter(Boolean).join(':') };
}

const clockFunctions = {};

function setClock(name, ns) {
  clockFunctions[name] ??= require('koffi').load(hostClock).func(name, 'void', ['int64_t']);
  clockFunctions[name](ns);
}

/** Moves the monotonic clocks of this process forward. */
const skipTime = (ms) => setClock('simSkipTime', Math.round(ms * 1e6));

/** From now on, time passes only when this thread reads the clock, by `ns` each time. */
const stepTime = (ns) => setClock('simStepTime', ns);

/** Returns what `action` does. While it runs, this thread's clock shows `ns`, which must not be 0. */
function atTime(ns, action) {
  setClock('simPinTime', ns);
  try {
    return action();
  } finally {
    setClock('simPinTime', 0);
  }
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

module.exports = { atTime, breaches, controls, directory, simulated, simulatedHostClock, skipTime, stepTime };
