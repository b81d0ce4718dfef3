// A scene for page.mjs. The query says how many passes a frame has, and how many draws each.
const query = new URLSearchParams(location.search);
const [passes, draws] = ['passes', 'draws'].map((name) => Number(query.get(name)));

const gl = document.querySelector('canvas').getContext('webgl2', { antialias: false });

const materials = Array.from({ length: 20 }, (_, i) => {
  const program = gl.createProgram();
  for (const [type, code] of [
    [
      gl.VERTEX_SHADER,
      'uniform vec2 place; void main() { gl_Position = vec4(place + .03 * vec2(gl_VertexID & 1, gl_VertexID >> 1), 0, 1); }',
    ],
    [gl.FRAGMENT_SHADER, `out lowp vec4 colour; void main() { colour = vec4(${i / 20}, .5, .5, 1); }`],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, `#version 300 es\n#define SHADER_NAME material ${i}\n${code}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  return { program, place: gl.getUniformLocation(program, 'place') };
});
const places = Float32Array.from({ length: 2 * passes * draws }, (_, i) => Math.sin(i * i));

const offscreen = gl.createFramebuffer();
gl.bindFramebuffer(gl.FRAMEBUFFER, offscreen);
gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, 256, 256);
gl.framebufferTexture2D(
  gl.FRAMEBUFFER,
  gl.COLOR_ATTACHMENT0,
  gl.TEXTURE_2D,
  gl.getParameter(gl.TEXTURE_BINDING_2D),
  0,
);

export function drawFrame() {
  for (let pass = 0; pass < passes; pass++) {
    gl.bindFramebuffer(gl.FRAMEBUFFER, pass % 2 ? offscreen : null);
    if (pass < 2) gl.clear(gl.COLOR_BUFFER_BIT);
    for (let draw = 0; draw < draws; draw++) {
      const { program, place } = materials[(pass + Math.floor(draw / 10)) % materials.length];
      const at = 2 * (pass * draws + draw);
      if (draw % 10 === 0) gl.useProgram(program);
      gl.uniform2f(place, places[at], places[at + 1]);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    }
  }
}

export const finish = () => gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));

export const gpuName = gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);
