// What a build from source needs and lacks, each with the command that installs it.
const fs = require('node:fs');
const path = require('node:path');
const { succeeds } = require('../support/shell');
const { findVulkanHeaders } = require('./gyp');

const OLDEST_HEADERS = 239;

const hasCommand = (command) => succeeds(command.split(' ')[0], ['--version']);
// On Windows node-gyp looks for Visual Studio and Python itself, and says what it misses.
const unlessWindows = (check) => () => process.platform === 'win32' || check();

function hasVulkanHeaders() {
  const folder = findVulkanHeaders();
  const core = folder && fs.readFileSync(path.join(folder, 'vulkan/vulkan_core.h'), 'utf8');
  return Number(/#define VK_HEADER_VERSION (\d+)/.exec(core)?.[1]) >= OLDEST_HEADERS;
}

function hasModule(name) {
  try {
    return Boolean(require.resolve(name));
  } catch {
    return false;
  }
}

/** Each has its package's name for each installer. */
const NEEDS = [
  {
    what: 'a C++ compiler',
    isThere: unlessWindows(() =>
      hasCommand(process.env.CXX ?? (process.platform === 'linux' ? 'g++' : 'c++')),
    ),
    packages: { apt: 'g++', dnf: 'gcc-c++', apk: 'g++', pacman: 'gcc', xcode: '' },
  },
  {
    what: 'make',
    isThere: unlessWindows(() => hasCommand(process.env.MAKE ?? 'make')),
    packages: { apt: 'make', dnf: 'make', apk: 'make', pacman: 'make', xcode: '' },
  },
  {
    what: 'Python 3, for node-gyp',
    isThere: unlessWindows(() => hasCommand(process.env.PYTHON ?? 'python3')),
    packages: { apt: 'python3', dnf: 'python3', apk: 'python3', pacman: 'python', xcode: '' },
  },
  {
    what: `Vulkan's headers, 1.3.${OLDEST_HEADERS} or later${process.env.VULKAN_SDK ? ` (VULKAN_SDK is ${process.env.VULKAN_SDK})` : ''}`,
    isThere: hasVulkanHeaders,
    packages: {
      apt: 'libvulkan-dev',
      dnf: 'vulkan-headers',
      apk: 'vulkan-headers',
      pacman: 'vulkan-headers',
      brew: 'vulkan-headers',
      winget: 'KhronosGroup.VulkanSDK',
    },
  },
  {
    what: "Node-API's C++ headers",
    isThere: () => hasModule('node-addon-api'),
    packages: { npm: 'node-addon-api' },
  },
];

const COMMANDS = {
  apt: 'sudo apt-get install',
  dnf: 'sudo dnf install',
  apk: 'apk add',
  pacman: 'sudo pacman -S',
  xcode: 'xcode-select --install',
  brew: 'brew install',
  winget: 'winget install',
  npm: 'npm install --save-dev',
};

function systemInstallers() {
  if (process.platform === 'win32') return ['winget'];
  if (process.platform === 'darwin') return ['xcode', 'brew'];
  return [
    ['apt', 'dnf', 'apk', 'pacman'].find((name) =>
      ['/usr/bin', '/sbin'].some((bin) => fs.existsSync(`${bin}/${name}`)),
    ) ?? 'apt',
  ];
}

/** Undefined if nothing is missing. */
function describeMissing() {
  const missing = NEEDS.filter(({ isThere }) => !isThere());
  if (missing.length === 0) return undefined;
  const commands = [...systemInstallers(), 'npm'].flatMap((installer) => {
    const names = missing.flatMap(({ packages }) => packages[installer] ?? []);
    return names.length > 0 ? [[COMMANDS[installer], ...names].join(' ').trim()] : [];
  });
  const indented = (lines) => lines.map((line) => `\n  ${line}`).join('');
  return `a build from source needs:${indented(missing.map(({ what }) => what))}\nRun this, then try again:${indented(commands)}`;
}

module.exports = { describeMissing };
