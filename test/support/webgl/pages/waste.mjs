// A page with each of WebGL's usual faults, and the same page without them. A comment marks the line of each.
import { frames, openGl } from './kit.mjs';

export async function wasteful({ isMended = false }) {
  const { gl, program, draw } = openGl();
  const use = program('sprite');
  const atlas = await createImageBitmap(new ImageData(256, 256));
  const [texture, heights] = [gl.createTexture(), new Float32Array(32_768).map((_, i) => i)];
  const terrain = gl.createBuffer();
  await frames(40, (frame) => {
    if (!isMended || frame === 0) {
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, atlas); // same picture
      gl.bindBuffer(gl.COPY_WRITE_BUFFER, terrain);
      gl.bufferData(gl.COPY_WRITE_BUFFER, heights, gl.STATIC_DRAW); // same bytes
    }
    const scratch = gl.createTexture(); // leaked texture
    gl.bindTexture(gl.TEXTURE_2D, scratch);
    gl.texStorage2D(gl.TEXTURE_2D, 2, gl.RGBA8, 128, 128);
    const particles = gl.createBuffer(); // leaked buffer
    gl.bindBuffer(gl.COPY_WRITE_BUFFER, particles);
    gl.bufferData(gl.COPY_WRITE_BUFFER, 4096, gl.DYNAMIC_DRAW);
    if (!isMended && frame % 10 === 9) program(`late ${frame}`, frame); // late link
    use(1, 0.1);
    if (isMended) {
      gl.drawArraysInstanced(gl.TRIANGLES, 0, 3, 200);
      gl.deleteTexture(scratch);
      return gl.deleteBuffer(particles);
    }
    for (let i = 0; i < 200; i++) draw(); // many draws
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4)); // picking
    for (let i = 0; i < 10; i++) gl.getError(); // checking
  });
}
