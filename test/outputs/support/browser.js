const fs = require('node:fs');
const path = require('node:path');
const { chromium } = require('playwright-core');

const OFFLINE_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-first-run',
];

/** Starts the Chromium on the PATH, without a window. */
function launchChromium() {
  const executablePath = ['chromium', 'chromium-browser']
    .flatMap((name) => process.env.PATH.split(path.delimiter).map((directory) => path.join(directory, name)))
    .find((file) => fs.existsSync(file));
  if (!executablePath) throw new Error('Chromium is not on the PATH. Run `npm test`, which installs it.');
  // Its sandbox refuses to start as root.
  return chromium.launch({ executablePath, args: OFFLINE_FLAGS, chromiumSandbox: process.getuid?.() !== 0 });
}

module.exports = { launchChromium };
