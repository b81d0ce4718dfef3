const { createHash } = require('node:crypto');

const SIZE = 128;

/** Draws a ball with no name that casts a shadow on a costly floor, and prints a hash of the picture. */
module.exports = async function render(THREE) {
  const { Fn, Loop, float, positionWorld, sin, vec3 } = THREE.TSL;
  // three.js wants a canvas and an animation loop even when it only draws to a render target.
  Object.assign(globalThis, { self: globalThis, requestAnimationFrame: () => 0, cancelAnimationFrame() {} });
  const context = { configure() {}, unconfigure() {} };
  const renderer = new THREE.WebGPURenderer({
    canvas: { width: SIZE, height: SIZE, style: {}, getContext: () => context },
  });
  renderer.frameAutoUpdate = false;
  renderer.shadowMap.enabled = true;
  await renderer.init();

  const ripples = Fn(() => {
    const wave = float(0).toVar();
    Loop(4000, () => {
      wave.assign(sin(wave.add(positionWorld.x).mul(1.5)));
    });
    return vec3(0, wave.mul(0.1).add(0.8), 0);
  });
  const floor = new THREE.Mesh(
    new THREE.PlaneGeometry(10, 10).rotateX(-Math.PI / 2),
    new THREE.MeshLambertNodeMaterial({ name: 'ripples', colorNode: ripples() }),
  );
  Object.assign(floor, { name: 'floor', receiveShadow: true });
  const ball = new THREE.Mesh(new THREE.SphereGeometry(0.7, 8, 6), new THREE.MeshLambertNodeMaterial());
  ball.position.y = 2;
  const sun = new THREE.DirectionalLight(0xffffff, 3);
  sun.position.set(5, 5, 0);
  sun.shadow.mapSize.set(SIZE, SIZE);
  ball.castShadow = sun.castShadow = true;
  const scene = new THREE.Scene().add(floor, ball, sun);
  const camera = new THREE.PerspectiveCamera(50, 1, 0.1, 50);
  camera.position.set(0, 9, 1);
  camera.lookAt(0, 0, 0);

  if (process.env.COMPUTE) {
    const { instancedArray, instanceIndex } = THREE.TSL;
    const numbers = instancedArray(64, 'uint');
    const fill = Fn(() => void numbers.element(instanceIndex).assign(instanceIndex));
    renderer.compute(fill().compute(64).setName('count_up'));
  }

  const target = new THREE.RenderTarget(SIZE, SIZE);
  renderer.setRenderTarget(target);
  for (let frame = 0; frame < 3; frame++) {
    renderer.updateFrame();
    renderer.render(scene, camera);
    const pixels = await renderer.readRenderTargetPixelsAsync(target, 0, 0, SIZE, SIZE);
    console.log(createHash('sha256').update(pixels).digest('hex'));
  }
  renderer.dispose();
};
