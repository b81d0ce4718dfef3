const { nameOfScript, nameOfSource } = require('../../dist/browser/scripts/file-names');
const { mappingOfUntrusted } = require('../../dist/browser/scripts/untrusted-map');

const ORIGIN = 'http://localhost:5173';
const page = new URL(`${ORIGIN}/app/`);

test.each([
  [`${ORIGIN}/src/main.js?t=1#x`, 'src/main.js'],
  ['http://user:secret@localhost:5173/my%20scene.js', 'my scene.js'],
  [`${ORIGIN}/app/?key=secret`, 'app/(index)'],
  ['https://user:secret@static.example/a.js?secret', 'https://static.example/a.js'],
  [`${ORIGIN}/@fs/home/me/shared/util.js`, '…/shared/util.js'],
  [`${ORIGIN}/@fs/C:/Users/me/util.js`, '…/util.js'],
  [`${ORIGIN}/@fs/home/me/node_modules/.pnpm/three@1/node_modules/three/a.js`, 'node_modules/three/a.js'],
  [`${ORIGIN}/@fs/tmp/cache/deps/three.js?v=0123abcd`, 'node_modules/.vite/deps/three.js'],
  [`${ORIGIN}/@vite/client`, 'node_modules/vite/client'],
  ['https://unpkg.com/three@0.180.0/build/three.js?module', 'node_modules/three/build/three.js'],
  ['https://cdn.jsdelivr.net/npm/@scope/name@1/+esm', 'node_modules/@scope/name/+esm'],
  ['https://cdn.jsdelivr.net/gh/me/app/main.js', 'https://cdn.jsdelivr.net/gh/me/app/main.js'],
  ['https://esm.sh/v135/three@0.180.0/es2022/three.mjs', 'node_modules/three/es2022/three.mjs'],
  ['webpack://app/./src/main.js?1f', 'src/main.js'],
  ['webpack-internal:///(app-pages-browser)/./node_modules/three/a.js', 'node_modules/three/a.js'],
  ['webpack://app/webpack/bootstrap', 'node_modules/webpack/bootstrap'],
  ['file:///home/me/app/main.js', '…/app/main.js'],
  ['C:\\Users\\me\\app\\src\\main.js', '…/src/main.js'],
  [`blob:${ORIGIN}/0b5c`, 'blob:'],
  ['data:text/javascript,secret', 'data:'],
])('the script %s is called %s', (url, name) => expect(nameOfScript(url, page)).toBe(name));

test('the scripts beside a page that is a file are named from its folder', () => {
  expect(nameOfScript('file:///home/me/app/js/a.js', new URL('file:///home/me/app/index.html'))).toBe(
    'js/a.js',
  );
});

test.each([
  ['../../src/main.ts', 'src/main.ts'],
  ['main.ts?secret', 'assets/main.ts'],
  ['../../node_modules/three/a.js', 'node_modules/three/a.js'],
  ['../../../../work/me/app/src/main.ts', '…/src/main.ts'],
  ['../home/me/main.ts', '…/main.ts'],
  ['/work/me/app/src/main.ts', '…/src/main.ts'],
  ['webpack://app/src/main.ts', 'src/main.ts'],
])('the source %s is called %s', (source, name) => {
  expect(nameOfSource(source, `${ORIGIN}/assets/index.js.map`, page)).toBe(name);
});

test.each([
  ['null', 'broken'],
  ['{"version":3,"sources":7,"mappings":"AAAA"}', 'broken'],
  [JSON.stringify({ version: 3, sources: [], mappings: ';'.repeat(2e6) }), 'too large'],
  [
    JSON.stringify({ version: 3, sources: ['a'], sourcesContent: ['\n'.repeat(2e6)], mappings: '' }),
    'too large',
  ],
])('hostile map %# is refused', (text, why) => {
  expect(() => mappingOfUntrusted(text, String)).toThrow(why);
});

test.each([
  ['a source that it lacks', { mappings: 'AEAA' }],
  ['a line before the first', { mappings: 'AAHA' }],
])('a map with %s gives no place', (_, fields) => {
  const text = JSON.stringify({ version: 3, sources: ['a.js'], names: [], ...fields });
  expect(mappingOfUntrusted(text, (source) => nameOfSource(source, ORIGIN, page)).find(1, 1)).toBeUndefined();
});
