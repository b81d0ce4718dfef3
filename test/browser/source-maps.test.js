// The lines of a page's stacks. test/libraries has the real bundlers.
const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { tracePage } = require('../support/pages/run');
const { compileScene, DEFINE_RUN, KIT_FOLDER, placesOf } = require('../support/pages/scenes');
const { pageWith, useSite } = require('../support/pages/site');
const { temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();
const onDisk = path.join(directory, 'on-disk.map');
const requests = [];

const naming = (name, mapUrl) => `${compileScene(name).code}//# sourceMappingURL=${mapUrl}`;
const inline = (name, options) => compileScene(name, { sourcemap: 'inline', ...options }).code;
const withMap = (name, map = compileScene(name).map) => ({
  [`${name}.js`]: naming(name, `${name}.map?key=SECRET`),
  [`${name}.map`]: map,
});
/** The second request gets another build, whose lines are all different. */
function changing(first, second) {
  const texts = [second, first];
  return (_, response) => response.setHeader('cache-control', 'no-store').end(texts.pop() ?? second);
}
const logged =
  (text, headers = {}) =>
  (request, response) => {
    requests.push(request.url);
    response.writeHead(200, headers).end(text);
  };

const SCRIPTS = {
  ...withMap('external'),
  'inline.js': inline('inline'),
  'header.js': logged(compileScene('header').code, { SourceMap: 'header.map' }),
  'header.map': compileScene('header').map,
  ...withMap('cookie', ({ headers }, response) =>
    response.end(headers.cookie === 'user=1' ? compileScene('cookie').map : ''),
  ),
  'latin.js': `${naming('latin', 'latin.map')}\n// café — 1 €`,
  'latin.map': compileScene('latin').map,
  'evaluated.js': `eval(${JSON.stringify(`${inline('evaluated', { sourcefile: 'webpack://app/./src/evaluated.ts' })}//# sourceURL=webpack://app/./src/evaluated.ts?1f`)})`,
  'changedInline.js': changing(inline('changedInline'), inline('other', { banner: '\n\n' })),
  ...withMap('changed', compileScene('other').map),
  'changed.js': changing(naming('changed', 'changed.map'), naming('other', 'changed.map')),
  'missing.js': naming('missing', 'nowhere.map'),
  ...withMap('broken', '{"version":3,'),
  ...withMap('slow', () => {}),
  ...withMap(
    'huge',
    JSON.stringify({ version: 3, sections: [{ offset: { line: 2e9, column: 0 }, map: {} }] }),
  ),
  'disk.js': naming('disk', pathToFileURL(onDisk)),
  'bare.js': ' '.repeat(600) + compileScene('bare').code,
  'bareToo.js': ' '.repeat(600) + compileScene('bareToo').code,
  ...withMap('absolute', compileScene('absolute', { sourcefile: '/home/SECRET/app/src/absolute.ts' }).map),
  'plain.js': `\nrun('plain', function drawScene(pass) {\n  pass.dispatchWorkgroups(1);\n});`,
};

const LOAD = `
  const add = (values) => document.head.appendChild(Object.assign(document.createElement('script'), values));
  const load = (src) => new Promise((onload) => add({ src: src + '?token=SECRET#SECRET', onload }));`;
const START = `import { openDevice } from '/kit.mjs'; ${DEFINE_RUN}`;
const END = 'await kit.device.queue.onSubmittedWorkDone(); document.title = "done";';

const url = useSite(KIT_FOLDER, {
  ...SCRIPTS,
  'worker.mjs': `${START} await import('/inWorker.js'); await kit.read(); postMessage(0);`,
  ...withMap('inWorker'),
  'index.html': pageWith(`${START} ${LOAD} document.cookie = 'user=1';
    for (const name of ${JSON.stringify(Object.keys(SCRIPTS).filter((name) => name.endsWith('.js')))}) await load(name);
    await new Promise((done) => (new Worker('worker.mjs', { type: 'module' }).onmessage = done)); ${END}`),
  document: logged(`<!doctype html>
    <script>globalThis.later = []; run = (...args) => later.push(args);
      run('written', function drawScene(pass) { pass.dispatchWorkgroups(1); });</script>
    <script>${inline('inDocument')}</script>
    ${pageWith(`${START} later.forEach((args) => run(...args)); ${END}`)}`),
  strict: logged(pageWith(`${START} ${LOAD} await load('external.js'); await load('inline.js'); ${END}`), {
    'content-security-policy': "connect-src 'none'; report-uri /report",
  }),
  report: logged(''),
});

const inSource = (name) => ({ file: `src/${name}.ts`, line: 5, function: 'drawScene' });
const compiled = (name) => ({ file: `${name}.js (compiled)`, line: 1, column: expect.any(Number) });

describe('a page with scripts of all kinds', () => {
  let run, places, warnings;
  beforeAll(async () => {
    fs.writeFileSync(onDisk, compileScene('disk').map);
    run = await tracePage(url(), { flags: ['--stacks', '--overhead=off'] });
    ({ places, warnings } = await placesOf(run));
  });

  test.each(['external', 'inline', 'header', 'cookie', 'latin', 'evaluated', 'changedInline', 'inWorker'])(
    'the script "%s" has the line and the name of its source',
    (name) => expect(places[name]).toEqual(inSource(name)),
  );

  test('a script that needs no map is named by its path', () => {
    expect(places.plain).toEqual({ file: 'plain.js', line: 3, function: 'drawScene' });
  });

  test.each([
    ['changed', 'its server now sends another text'],
    ['missing', 'its source map has the status 404'],
    ['broken', 'its source map is broken'],
    ['slow', 'its source map took over 10 s to fetch'],
    ['huge', 'its source map is too large'],
    ['disk', 'its source map is not served over HTTP'],
  ])('the script "%s" has its compiled place, because %s', (name, why) => {
    expect(places[name]).toMatchObject(compiled(name));
    expect(warnings).toContain(`The lines of ${name}.js are those of compiled code, because ${why}.`);
  });

  test('bundles without a map have their columns, and the remedy is given once', () => {
    expect(places.bare).toMatchObject({ file: 'bare.js', line: 1, column: expect.any(Number) });
    expect(warnings.filter((text) => text.includes('build.sourcemap in Vite'))).toHaveLength(1);
  });

  test("the trace has no query, and no path of the developer's machine", () => {
    expect(places.absolute).toEqual({ ...inSource('absolute'), file: '…/src/absolute.ts' });
    expect(fs.readFileSync(run.trace, 'latin1')).not.toContain('SECRET');
  });
});

test('inline scripts have the lines of their document or of their map, and the document is fetched once', async () => {
  const { places } = await placesOf(await tracePage(url('document?id=1'), { flags: ['--stacks'] }));
  expect(places).toEqual({
    written: { file: 'document', line: 3, function: 'drawScene' },
    inDocument: inSource('inDocument'),
  });
  expect(requests.filter((each) => each.startsWith('/document'))).toHaveLength(1);
});

test("nothing is fetched against the page's policy, so no violation is reported", async () => {
  const { places } = await placesOf(await tracePage(url('strict'), { flags: ['--stacks'] }));
  expect(places).toMatchObject({ inline: inSource('inline'), external: compiled('external') });
  expect(requests).not.toContain('/report');
});
