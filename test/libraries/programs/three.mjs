import * as THREE from 'three/webgpu';
import installGpu from './gpu.js';
import render from './three-scene.js';

if (process.env.CHANGED) {
  // This stands for a version of the library that passes other arguments to the backend.
  const { prototype } = THREE.WebGPUBackend;
  const { draw } = prototype;
  prototype.draw = function (info, renderObject) {
    return draw.call(this, renderObject, info);
  };
  const { init } = THREE.WebGPURenderer.prototype;
  THREE.WebGPURenderer.prototype.init = function () {
    this.backend.draw = (renderObject, info) => prototype.draw.call(this.backend, info, renderObject);
    return init.call(this);
  };
}
await installGpu();
await render(THREE);
