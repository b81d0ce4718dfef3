require('./gpu')()
  .then(() => import('three/webgpu'))
  .then(require('./three-scene'));
