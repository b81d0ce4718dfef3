// Pages that import gpu-tracer/web.
import { frames, openGl, sleep } from './kit.mjs';

const startTracer = async (options) => (await import('/web.mjs')).createGpuTracer(options);

/** Its context and its program are older than the tracer. */
export async function zones({ version, detail }) {
  const { gl, program, draw } = openGl({ version });
  const use = program('work');
  const tracer = await startTracer({ detail });
  await frames(8, () => {
    tracer.frame();
    use();
    tracer.zone('scene', () => [gl.clear(gl.COLOR_BUFFER_BIT), draw(), draw()]);
    draw();
  });
  const saved = [...(await tracer.save())];
  const batch = await tracer.close();
  return { saved, zones: [...batch], rows: batch.summary(), stats: tracer.stats(), error: gl.getError() };
}

/** `globalThis.makeDisjoint()` raises the flag. */
export async function disjoint() {
  const tracer = await startTracer();
  const { gl, program, draw } = openGl();
  gl.getExtension('EXT_disjoint_timer_query_webgl2');
  const seen = [];
  for (const name of ['before', 'tracer reads first', 'between', 'page reads first', 'after']) {
    program(name)();
    draw();
    if (name.includes('reads')) globalThis.makeDisjoint();
    if (name === 'page reads first') seen.push(gl.getParameter(0x8fbb));
    while (tracer.stats().pending > 0) await sleep(2);
    seen.push(gl.getParameter(0x8fbb));
  }
  const timed = [...(await tracer.close())].flatMap(({ kind, name }) => (kind === 'draw' ? name : []));
  return { seen, timed, stats: tracer.stats() };
}
