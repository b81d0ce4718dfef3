/** Puts `navigator.gpu` and the globals of WebGPU in place. */
module.exports = async function installGpu() {
  const { create, globals } = await import('webgpu');
  Object.assign(globalThis, globals);
  globalThis.navigator ??= { userAgent: 'Node.js' };
  navigator.gpu = create([]);
};
