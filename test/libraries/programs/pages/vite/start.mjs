// Serves the two pages as a Vite project, and prints the URL. The arguments are "dev" or "built", and a folder to write to.
import { fileURLToPath } from 'node:url';
import { build, createServer, preview } from 'vite';

const [mode, folder] = process.argv.slice(2);
const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
const pages = ['three.html', 'ml.html'].map(pathOf);

/** The Worker imports whatever URL it is sent. This has it import the package, which is then bundled. */
const importPackage = () => ({
  name: 'import-package',
  enforce: 'pre',
  transform: (code, id) =>
    id.includes('ml-worker.mjs')
      ? { code: code.replace('/* @vite-ignore */ library', "'onnxruntime-web/webgpu'"), map: null }
      : null,
});

const address = { host: '127.0.0.1', port: 0 };
const config = {
  configFile: false,
  root: pathOf('..'),
  cacheDir: `${folder}/node_modules/.vite`,
  logLevel: 'error',
  plugins: [importPackage()],
  worker: { format: 'es', plugins: () => [importPackage()] },
  optimizeDeps: { entries: ['vite/three.html'], exclude: ['onnxruntime-web'] },
  build: { outDir: `${folder}/dist`, sourcemap: true, rollupOptions: { input: pages } },
  server: { ...address, hmr: false, watch: null, fs: { allow: [pathOf('../..'), folder] } },
  preview: address,
};

if (mode === 'built') await build(config);
const server = mode === 'built' ? await preview(config) : await (await createServer(config)).listen();
console.log(`${server.resolvedUrls.local[0]}vite/`);
