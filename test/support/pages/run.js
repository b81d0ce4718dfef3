// Runs `gpu-tracer run URL` in the Chromium on the PATH, which can reach only loopback.
const fs = require('node:fs');
const { findChromium } = require('../outputs/browser');
const { startRun } = require('../run/run');

const LOOPBACK_ONLY = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost';
const UNTIL_DONE = '--until=document.title === "done"';

const browserFlags = () => ['--headless', `--browser=${findChromium()}`, `--browser-arg=${LOOPBACK_ONLY}`];

/** Returns what startRun() does. `ending: []` lets the page run on after its title is "done". */
function startPage(url, { flags = [], ending = [UNTIL_DONE], ...options } = {}) {
  return startRun([url], { flags: [...browserFlags(), ...ending, ...flags], driver: false, ...options });
}

/** Likewise, with how it ended. */
async function tracePage(url, options) {
  const started = startPage(url, options);
  return { ...started, ...(await started.done) };
}

/** The id of the browser that this `gpu-tracer run` has started. It leads a process group. */
const browserOf = ({ pid }) => Number(fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'));

const killBrowserOf = (child) => process.kill(-browserOf(child), 'SIGKILL');

module.exports = { LOOPBACK_ONLY, UNTIL_DONE, browserFlags, browserOf, killBrowserOf, startPage, tracePage };
