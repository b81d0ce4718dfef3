// Pages that have timer queries of their own.
import { frames, openGl, sleep } from './kit.mjs';

const [ELAPSED, CURRENT, RESULT, AVAILABLE] = [0x88bf, 0x8865, 0x8866, 0x8867];

function queriesOf(gl, version) {
  const extension = gl.getExtension(
    version === 2 ? 'EXT_disjoint_timer_query_webgl2' : 'EXT_disjoint_timer_query',
  );
  const call = (name, ...args) => (version === 2 ? gl[name](...args) : extension[`${name}EXT`](...args));
  return {
    create: () => call('createQuery'),
    remove: (query) => call('deleteQuery', query),
    begin: (query) => call('beginQuery', ELAPSED, query),
    end: () => call('endQuery', ELAPSED),
    current: () => call('getQuery', ELAPSED, CURRENT),
    get: (query, name) => call(version === 2 ? 'getQueryParameter' : 'getQueryObject', query, name),
  };
}

/** A query around each frame of two passes. Returns their times. */
export async function timesItself({ version }) {
  const { gl, program, target, draw } = openGl({ version, size: 128 });
  const [own, use, offscreen, queries] = [queriesOf(gl, version), program('work'), target(), []];
  await frames(12, () => {
    queries.push(own.create());
    own.begin(queries.at(-1));
    use(20);
    for (const framebuffer of [offscreen, null]) {
      gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      draw();
      draw();
    }
    own.end();
  });
  while (!queries.every((query) => own.get(query, AVAILABLE))) await sleep(2);
  return { timesNs: queries.map((query) => own.get(query, RESULT)), error: gl.getError() };
}

/** Right and wrong calls, each after a draw. Returns what each gave, with its error. */
export async function misuses({ version }) {
  const { gl, program, target, draw, pixels } = openGl({ version });
  const own = queriesOf(gl, version);
  const [a, b, c] = [own.create(), own.create(), own.create()];
  const [use, targets, seen] = [program('work'), [target(), null], []];
  const whose = (query) => (query === null ? null : [a, b, c].indexOf(query));
  const steps = [
    () => whose(own.current()),
    () => own.end(),
    () => own.get(a, AVAILABLE),
    () => own.begin(a),
    () => whose(own.current()),
    () => own.begin(b),
    () => own.get(a, AVAILABLE),
    () => sleep(30),
    () => whose(own.current()),
    () => own.end(),
    () => [own.get(a, AVAILABLE), own.get(a, RESULT), own.get(a, 0)],
    () => own.end(),
    () => own.begin(c),
    () => own.remove(c),
    () => whose(own.current()),
    () => own.begin(c),
    () => whose(own.current()),
    () => gl.drawArrays(0x1234, 0, 3),
    () => gl.getParameter(gl.FRAMEBUFFER_BINDING) === targets[0],
    () => gl.getParameter(0x8fbb),
  ];
  use();
  for (const step of steps) {
    gl.bindFramebuffer(gl.FRAMEBUFFER, targets.reverse()[0]);
    draw();
    const result = step();
    seen.push([result instanceof Promise ? await result : result, gl.getError()]);
  }
  while (!own.get(a, AVAILABLE)) await sleep(2);
  return { seen, hasTime: own.get(a, RESULT) > 0, pixels: pixels() };
}
