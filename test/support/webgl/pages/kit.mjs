// A few operations on a new context of WebGL 1 or 2, in a document or a Worker.

const VERTEX =
  'attribute vec2 at; uniform float size; void main() { gl_Position = vec4(size * (at + 1.) - 1., 0, 1); }';

/** WebGL 1 needs a constant count of rounds, so the uniform only ends the loop early. */
const fragment = (name, salt) => `${name ? `#define SHADER_NAME ${name}` : ''}
  precision highp float;
  uniform float rounds;
  void main() {
    vec2 p = gl_FragCoord.xy + ${salt.toFixed(1)};
    for (float i = 0.; i < 1e6; i++) { if (i >= rounds) break; p += sin(p.yx); }
    gl_FragColor = vec4(fract(p), .5, .5);
  }`;

export const nextFrame = () => new Promise(requestAnimationFrame);
export const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

export async function frames(count, draw) {
  for (let frame = 0; frame < count; frame++) await nextFrame().then(() => draw(frame));
}

export function openGl({ version = 2, size = 64, canvas } = {}) {
  canvas ??=
    globalThis.document?.body.appendChild(document.createElement('canvas')) ?? new OffscreenCanvas(1, 1);
  canvas.width = canvas.height = size;
  const gl = canvas.getContext(version === 2 ? 'webgl2' : 'webgl', {
    antialias: false,
    preserveDrawingBuffer: true,
  });

  function setUp() {
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), gl.STATIC_DRAW);
    gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
    gl.enableVertexAttribArray(0);
    // Each draw then shows in the pixels, and no driver can skip one that is covered.
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** Returns a function that makes it the current one, with so many rounds for each pixel. */
  function program(name, salt = 0) {
    const linked = gl.createProgram();
    for (const [type, code] of [
      [gl.VERTEX_SHADER, VERTEX],
      [gl.FRAGMENT_SHADER, fragment(name, salt)],
    ]) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, code);
      gl.compileShader(shader);
      gl.attachShader(linked, shader);
    }
    gl.linkProgram(linked);
    if (!gl.getProgramParameter(linked, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(linked));
    const [ofRounds, ofSize] = ['rounds', 'size'].map((each) => gl.getUniformLocation(linked, each));
    return (rounds = 1, share = 1) => {
      gl.useProgram(linked);
      gl.uniform1f(ofRounds, rounds);
      gl.uniform1f(ofSize, share);
    };
  }

  function target(side = size) {
    const [framebuffer, texture] = [gl.createFramebuffer(), gl.createTexture()];
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, side, side, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    return framebuffer;
  }

  /** A hash of the bound framebuffer. */
  function pixels() {
    const bytes = new Uint8Array(4 * size * size);
    gl.readPixels(0, 0, size, size, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
    return bytes.reduce((hash, byte) => (31 * hash + byte) % 1e9, 1);
  }

  /** Waits for all the work without holding the thread. It needs WebGL 2. */
  async function idle() {
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
    while (gl.clientWaitSync(fence, 0, 0) === gl.TIMEOUT_EXPIRED) await sleep(1);
    gl.deleteSync(fence);
  }

  setUp();
  return { gl, canvas, setUp, program, target, pixels, idle, draw: () => gl.drawArrays(gl.TRIANGLES, 0, 3) };
}
