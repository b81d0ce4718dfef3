// Uses several sessions of onnxruntime-web. The query names the build, and may ask for a profile.
const query = new URLSearchParams(location.search);
const printed = [];
console.log = (line) => printed.push(line);

const ort = await import(`/node_modules/onnxruntime-web/dist/${query.get('build')}.bundle.min.mjs`);
const options = { executionProviders: ['webgpu'], enableProfiling: query.has('profile') };
const open = (name, more) => ort.InferenceSession.create(`/${name}.onnx`, { ...options, ...more });
const [a, b] = [await open('a'), await open('b', { preferredOutputLocation: 'gpu-buffer' })];
await (await open('a')).release();

const results = [];
for (const rows of [16, 16, 32]) {
  for (const session of [a, b]) {
    const x = new ort.Tensor('float32', new Float32Array(rows * 64).fill(0.5), [rows, 64]);
    results.push((await (await session.run({ x })).y.getData())[0]);
  }
}
await a.release();
window.result = { results, printed: printed.length > 0, bind: Object.hasOwn(console.log, 'bind') };
document.title = 'done';
