// A program that listens to three.js through developer tools of its own.
import installGpu from './gpu.js';
import render from './three-scene.js';

const tools = new EventTarget();
let renderers = 0;
tools.addEventListener('observe', ({ detail }) => (renderers += detail.isWebGPURenderer ? 1 : 0));
if (process.argv[2] === 'assigned') globalThis.__THREE_DEVTOOLS__ = tools;
else Object.defineProperty(globalThis, '__THREE_DEVTOOLS__', { value: tools });

await installGpu();
await render(await import('three/webgpu'));
console.log(`renderers: ${renderers}, keys: ${Object.keys(tools).length}`);
