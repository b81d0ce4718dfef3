// scripts/bundle.js replaces the compiled form of this file with the libraries themselves.

// @ts-expect-error The library is an ES module, which CommonJS cannot require on Node 20. The bundle converts it.
export { Launcher as ChromeLauncher } from 'chrome-launcher';
// @ts-expect-error So is this one.
export { Launcher as EdgeLauncher } from 'chromium-edge-launcher';
