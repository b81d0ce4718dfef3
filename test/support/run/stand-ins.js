// Stand-ins for NVML and sysfs, and the simulated devices that belong to them.
const fs = require('node:fs');
const path = require('node:path');
const { directory: built, simulated } = require('../simulated/driver');
const { newFolder } = require('./run');

const UUID = 'GPU-abababab-abab-abab-abab-abababababab';
const PCI_ADDRESS = '0000:1a:00.0';

/** `set` writes more of the files, each in one step, as the kernel shows them. */
function tree(folder, files) {
  const set = (changes) => {
    for (const [name, value] of Object.entries(changes)) {
      const file = path.join(folder, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(`${file}.new`, `${value}\n`);
      fs.renameSync(`${file}.new`, file);
    }
  };
  set(files);
  return set;
}

/** An H200 under load, which has no fan. test/support/native/nvml.cc says what the files mean. */
const H200 = {
  percentBusy: 87,
  bytesUsed: 5 * 2 ** 30,
  celsius: 61,
  milliwatts: 412_500,
  millijoules: 9e12,
  graphicsMhz: 1980,
  memoryMhz: 3201,
  reasons: 0,
};

/** NVML knows the device as `id`, and has another GPU that must not be taken for it. */
function nvidia(values = {}, id = UUID) {
  const root = newFolder();
  tree(path.join(root, '0000:00:00.0'), { percentBusy: 1 });
  const driver = simulated({ name: 'H200', vendor: 0x10de, uuidByte: 0xab, pciBus: 0x1a });
  const env = { ...driver, LD_LIBRARY_PATH: path.join(built, 'nvml'), NVML_STAND_IN: root };
  const folder = path.join(root, id);
  return { env, folder, set: tree(folder, { ...H200, ...values }) };
}

function sysfs(vendor, files) {
  const root = newFolder();
  const env = { ...simulated({ name: 'GPU', vendor, pciBus: 0x1a }), GPU_TRACER_SYSFS: root };
  return { env, set: tree(path.join(root, 'bus/pci/devices', PCI_ADDRESS), files) };
}

module.exports = { PCI_ADDRESS, nvidia, sysfs };
