/** The manual's shell commands that examples.test.js leaves out, and why. */
const ELSEWHERE = [
  // They need a registry or a packed tarball. test/package installs, and builds from source.
  /^npm install (gpu-tracer( webgpu)?|--save-dev node-addon-api)$/,
  /^npm run --prefix node_modules\/gpu-tracer build:source$/,
  // They are for the checkout, and CI runs what they do.
  /^npm (test|run (demo|package|test:package))( |$)/,
  // It opens a browser. test/cli/view.test.js gives it a stand-in for one.
  /^(npx )?gpu-tracer view /,
  // Real times could make it exit with 1, and so does a count that grows. test/cli and test/conda run it.
  /^(npx )?gpu-tracer compare (?!--counts 'node slow)/,
  // They need a page and a browser. test/browser and test/libraries run them.
  /^npx gpu-tracer run (http:|--attach )/,
  // They are in neither Debian nor npm. The tests' own viewer connects in their place.
  /^tracy-(capture|csvexport) /,
];

module.exports = { ELSEWHERE };
