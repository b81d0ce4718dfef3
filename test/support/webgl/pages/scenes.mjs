// Scenes whose times and counts are known. Each returns what the test is to see.
import { frames, openGl, sleep } from './kit.mjs';

const spin = (ms, action) => {
  for (const endMs = performance.now() + ms; performance.now() < endMs;) action?.();
};

/** The second draw has four times the work of the first. With `alike`, only a uniform tells them apart. */
export async function pair({ version, alike, rounds = 150, size = 128 }) {
  const { gl, program, draw } = openGl({ version, size });
  const light = program('light');
  const heavy = alike ? light : program('heavy');
  await frames(48, () => {
    gl.clear(gl.COLOR_BUFFER_BIT);
    light(rounds);
    draw();
    heavy(4 * rounds);
    draw();
  });
}

/** One heavy draw among 300 tiny ones, none of which is like the one before. */
export async function crowd({ rounds = 300 }) {
  const { program, draw } = openGl({ size: 128 });
  const [tiny, heavy] = [[program('odd'), program('even')], program('heavy')];
  await frames(60, () => {
    for (let i = 0; i < 300; i++) {
      if (i === 200) [heavy(rounds), draw()];
      tiny[i % 2](1, 0.02);
      draw();
    }
  });
}

/** The script is slow in and after the second pass, whose work is next to none. */
export async function slowScript() {
  const { gl, canvas, program, target, draw } = openGl({ size: 16 });
  const [use, offscreen] = [program('work'), target()];
  await frames(16, () => {
    gl.bindFramebuffer(gl.FRAMEBUFFER, offscreen);
    use();
    draw();
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    draw();
    gl.getError();
    spin(20);
    draw();
    canvas.toDataURL();
    spin(20);
  });
}

export async function everyCommand({ version }) {
  const { counts, countCallsOf } = await import('./plain-counts.mjs');
  const { gl, program, target, draw, pixels } = openGl({ version });
  const [use, offscreen] = [program(), target(32)];
  const instances = gl.getExtension('ANGLE_instanced_arrays');
  const multi = gl.getExtension('WEBGL_multi_draw');
  for (const extension of [instances, multi].filter(Boolean)) countCallsOf(Object.getPrototypeOf(extension));
  const picture = Object.assign(document.createElement('canvas'), { width: 8, height: 4 });
  picture.getContext('2d').fillRect(0, 0, 2, 2);
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, 6, gl.DYNAMIC_DRAW);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  await frames(12, (frame) => {
    gl.bufferSubData(gl.ELEMENT_ARRAY_BUFFER, 0, new Uint16Array([0, 1, 2]));
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, picture);
    gl.bindFramebuffer(gl.FRAMEBUFFER, offscreen);
    gl.clear(gl.COLOR_BUFFER_BIT);
    use(frame);
    draw();
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 2, 2, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(16));
    gl.drawElements(gl.TRIANGLES, 3, gl.UNSIGNED_SHORT, 0);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    if (instances) instances.drawArraysInstancedANGLE(gl.TRIANGLES, 0, 3, 2);
    else gl.drawArraysInstanced(gl.TRIANGLES, 0, 3, 2);
    // A framebuffer that is only bound for a moment does not end the pass.
    gl.bindFramebuffer(gl.FRAMEBUFFER, offscreen);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    multi.multiDrawArraysWEBGL(gl.TRIANGLES, [0, 0], 0, [3, 3], 0, 2);
    if (version === 1) return;
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, offscreen);
    gl.blitFramebuffer(0, 0, 8, 8, 0, 0, 8, 8, gl.COLOR_BUFFER_BIT, gl.NEAREST);
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
  });
  return { counts, error: gl.getError(), pixels: pixels() };
}

export async function inWorker({ version }) {
  if (!globalThis.document) {
    const { program, draw } = openGl({
      version,
      canvas: (await new Promise((got) => (self.onmessage = got))).data,
    });
    program('painted')();
    await frames(12, () => [draw(), draw()]);
    return postMessage('done');
  }
  const code = `import { inWorker } from '${import.meta.url}'; inWorker({ version: ${version} }); postMessage('ready');`;
  const worker = new Worker(URL.createObjectURL(new Blob([code], { type: 'text/javascript' })), {
    type: 'module',
  });
  const canvas = document.body.appendChild(document.createElement('canvas')).transferControlToOffscreen();
  await new Promise((done) => (worker.onmessage = done));
  worker.postMessage(canvas, [canvas]);
  await new Promise((done) => (worker.onmessage = done));
}

/** The context is lost with a submission in flight, draws once more, and is restored. */
export async function losesContext({ version }) {
  const { gl, canvas, setUp, program, draw, pixels } = openGl({ version });
  const loser = gl.getExtension('WEBGL_lose_context');
  const event = (name) =>
    new Promise((done) => canvas.addEventListener(name, (each) => done(each.preventDefault())));
  program('before')();
  await frames(4, draw);
  pixels();
  await sleep(500);
  program('lost')();
  draw();
  loser.loseContext();
  await event('webglcontextlost');
  draw();
  const errors = [gl.getError(), gl.getError()];
  await sleep(0);
  loser.restoreContext();
  await event('webglcontextrestored');
  setUp();
  program('after')();
  await frames(4, draw);
  return { errors: [...errors, gl.getError()], pixels: pixels() };
}

/** "blur" runs in three passes, and takes longer in all than "scene" does in its one. A name holds a URL. */
export async function severalPasses() {
  const { gl, program, target, draw } = openGl({ size: 128 });
  const [scene, blur, targets] = [program('scene'), program('blur'), [target(), target(), target()]];
  program('fragment:./water?sig=not-a-real-token')();
  draw();
  await frames(24, () => {
    for (const framebuffer of [...targets, null]) {
      gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      if (framebuffer) blur(60);
      else scene(90);
      draw();
    }
  });
}
