const koffi = require('koffi');
const { created, enumerate, instanceCommands } = require('./commands');
const { info } = require('./structures');

const CPU_DEVICE = 4;

/** A Vulkan instance and its first physical device, a real GPU if there is one. */
class Instance {
  constructor({ apiMinor = 3, application: applicationName = null } = {}) {
    const application = info('Application', {
      name: applicationName,
      apiVersion: (1 << 22) | (apiMinor << 12),
    });
    const fields = { application, extensionCount: 1, extensions: ['VK_EXT_debug_utils'] };
    this.handle = created((out) => instanceCommands(0).CreateInstance(info('Instance', fields), null, out));
    const vk = (this.vk = instanceCommands(this.handle));

    const all = enumerate('u64', (count, out) => vk.EnumeratePhysicalDevices(this.handle, count, out));
    if (all.length === 0) throw new Error('Vulkan has no device');
    this.physical = all.find((physical) => this.#properties(physical).type !== CPU_DEVICE) ?? all[0];
    const { name, apiVersion, limits, vendor } = this.#properties(this.physical);
    this.deviceName = name;
    this.isLavapipe = vendor === 0x10005;
    this.apiMinor = Math.min(apiMinor, (apiVersion >> 12) & 0x3ff);
    this.timestampPeriod = limits.timestampPeriod;
    this.families = enumerate('Family', (count, out) =>
      vk.GetPhysicalDeviceQueueFamilyProperties(this.physical, count, out),
    );
    this.extensions = enumerate('Extension', (count, out) =>
      vk.EnumerateDeviceExtensionProperties(this.physical, null, count, out),
    ).map((extension) => extension.name);
  }

  /** The first memory type among `typeBits`, device-local if there is one. */
  memoryType(typeBits) {
    const words = new Uint32Array(130);
    this.vk.GetPhysicalDeviceMemoryProperties(this.physical, words);
    const allowed = [...Array(words[0]).keys()].filter((index) => (typeBits >> index) & 1);
    return allowed.find((index) => words[1 + 2 * index] & 1) ?? allowed[0];
  }

  destroy() {
    this.vk.DestroyInstance(this.handle, null);
  }

  #properties(physical) {
    const bytes = Buffer.alloc(koffi.sizeof('Properties'));
    this.vk.GetPhysicalDeviceProperties(physical, bytes);
    return koffi.decode(bytes, 'Properties');
  }
}

module.exports = { Instance };
