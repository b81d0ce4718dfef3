import { openGl } from '../webgl/pages/kit.mjs';

/** The operations of gpus.mjs, on a new context. Each run is a pass of one draw, because it has another target. */
export function openWebGl() {
  const { gl, program, target, draw, idle, pixels } = openGl({
    size: 8,
    canvas: new globalThis.OffscreenCanvas(8, 8),
  });
  const [use, targets] = [program('work'), [target(), target()]];
  function run(size = 1) {
    gl.bindFramebuffer(gl.FRAMEBUFFER, targets.reverse()[0]);
    use(5 * size);
    draw();
  }
  return { run, idle, result: pixels };
}
