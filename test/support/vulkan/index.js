// A small Vulkan client, for the simulated driver and for real ones. The loader reads the real environment,
// which jest hides, so use it in a child process: see ../program.js.
const { Device } = require('./device');
const { Instance } = require('./instance');

module.exports = { Device, Instance };
