// three.js's WebGLRenderer, MapLibre and Mapbox under `gpu-tracer run URL`, with its defaults.
const fs = require('node:fs');
const path = require('node:path');
const { buildSync } = require('esbuild');
const { pageWith } = require('../support/pages/site');
const { lineOf, pages, read, useLibraryPages } = require('./page-support');

const PLAIN_COUNTS = fs.readFileSync(path.join(__dirname, '../support/webgl/pages/plain-counts.mjs'), 'utf8');

/** The page, with a plain wrapper of its own that counts its calls. Its pixels stay until they are read. */
const counted = (html) =>
  html.replace(
    '<script type="module"',
    `<script type="module">import '/node_modules/plain-counts.mjs';
      const { getContext } = HTMLCanvasElement.prototype;
      HTMLCanvasElement.prototype.getContext = function (type, attributes) {
        return getContext.call(this, type, { ...attributes, preserveDrawingBuffer: true });
      };</script>$&`,
  );

const { urlOf, traced, untraced } = useLibraryPages(
  {
    ...Object.fromEntries(
      ['three-webgl', 'maplibre'].flatMap((name) => [
        [`${name}.html`, counted(read(`${name}.html`))],
        [`${name}.mjs`, read(`${name}.mjs`)],
      ]),
    ),
    // As a library, it is not taken for the line that draws.
    'node_modules/plain-counts.mjs': PLAIN_COUNTS,
    'mapbox.html': counted(read('maplibre.html').replace('maplibre.mjs"', 'mapbox.mjs"')).replace(
      '<body',
      '<script src="/node_modules/mapbox-gl/dist/mapbox-gl.js"></script>$&',
    ),
    'mapbox.mjs': read('maplibre.mjs')
      .replace(/^import .*/m, 'const { Map } = mapboxgl;')
      .replace("map.once('idle')", "new Promise((done) => map.once('idle', done))")
      .replace('map.redraw()', 'map._render()'),
    composer: `${pageWith('import "/composer.mjs"')}<body>`,
    'composer.mjs': (_, response) =>
      response.end(
        buildSync({
          entryPoints: [`${pages}/three-composer.mjs`],
          bundle: true,
          minify: true,
          format: 'esm',
          write: false,
        }).outputFiles[0].contents,
      ),
  },
  'JSON.stringify({ picture: document.querySelector("canvas").toDataURL(), counts: window.plainCounts, ...window.result })',
);

/** Its counts must be those of the plain wrapper, and its picture that of the untraced page. */
async function tracedAndChecked(name) {
  const run = await traced(urlOf(name));
  const { picture, counts } = JSON.parse(run.outcome);
  expect(run).toMatchObject({ notes: [], dropped: 0, counts });
  expect([picture, picture.length > 5000]).toEqual([JSON.parse(await untraced(name)).picture, true]);
  return run;
}

test('three.js has "lava-pool" on top, with its line and 30 frames', async () => {
  const run = await tracedAndChecked('three-webgl.html');
  expect(run.zones[0]).toMatchObject({ name: 'lava-pool (lava)', kind: 'draw', count: 30 });
  expect(run.rows).toMatchObject({
    'crate (wood)': 600,
    'crate (MeshDepthMaterial)': 600,
    'OutputPass (OutputShader)': 30,
  });
  expect(Object.keys(run.rows)).toContain('shadow map');
  expect(run.counts.frames).toHaveLength(30);
  expect(run.advice.find(({ type }) => type === 'gpu')).toMatchObject({
    message: expect.stringMatching(/^lava-pool \(lava\) in RenderPass is /),
    line: lineOf('three-webgl.mjs', 'composer.render()'),
  });
});

test.each(['maplibre', 'mapbox'])('%s has "crowd" on top', async (name) => {
  const run = await tracedAndChecked(`${name}.html`);
  expect(run.zones[0].name).toBe('crowd');
  expect(Object.keys(run.rows)).toEqual(
    expect.arrayContaining(['park', 'road', 'stops', 'tile clipping masks']),
  );
  expect(run.advice.find(({ type }) => type === 'gpu').message).toMatch(/^crowd /);
});

test('minified three.js has its names and its repeated draws, and stats-gl still gets its times', async () => {
  const run = await traced(urlOf('composer'));
  expect(run.rows).toMatchObject({
    'leaf (green)': 2000,
    'stone (green)': 2000,
    'SepiaShader (SepiaShader)': 20,
  });
  expect(Object.keys(run.rows)).toContain('forest');
  expect(run.advice.filter(({ type }) => type === 'repeatedDraws')).toMatchObject([
    { message: '100 draws of one geometry and material in a pass: leaf (green)' },
  ]);
  expect([JSON.parse(run.outcome).ownGpuMs > 0, run.dropped, run.notes]).toEqual([true, 0, []]);
});
