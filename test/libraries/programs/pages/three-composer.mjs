// A scene with a composer, many meshes that are alike, and stats-gl, which has timer queries of its own. It is bundled and minified.
import Stats from 'stats-gl';
import * as THREE from 'three';
import { EffectComposer } from 'three/addons/postprocessing/EffectComposer.js';
import { RenderPass } from 'three/addons/postprocessing/RenderPass.js';
import { ShaderPass } from 'three/addons/postprocessing/ShaderPass.js';
import { SepiaShader } from 'three/addons/shaders/SepiaShader.js';

const renderer = new THREE.WebGLRenderer();
renderer.setSize(64, 64);
document.body.append(renderer.domElement);
const stats = new Stats({ trackGPU: true });
await stats.init(renderer);

const scene = Object.assign(new THREE.Scene(), { name: 'forest' });
const [leaf, green] = [new THREE.PlaneGeometry(0.1, 0.1), new THREE.MeshBasicMaterial({ name: 'green' })];
for (let i = 0; i < 100; i++)
  scene.add(
    Object.assign(new THREE.Mesh(leaf, green), { name: 'leaf' })
      .translateX(i / 100)
      .translateZ(-2),
  );
// These have one material too, but each has its own geometry.
for (let i = 0; i < 100; i++)
  scene.add(Object.assign(new THREE.Mesh(leaf.clone(), green), { name: 'stone' }).translateZ(-3));
const composer = new EffectComposer(renderer);
composer.addPass(new RenderPass(scene, new THREE.PerspectiveCamera()));
composer.addPass(new ShaderPass(SepiaShader));

window.result = { ownGpuMs: 0 };
for (let frame = 0; frame < 20; frame++) {
  await new Promise(requestAnimationFrame);
  composer.render();
  stats.update();
  window.result.ownGpuMs += stats.getData().gpu;
}
document.title = 'done';
