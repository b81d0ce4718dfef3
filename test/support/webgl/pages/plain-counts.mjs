// Counts a page's calls as anyone would, with a wrapper on each method. It must be imported before the page's own code.

const COUNTED = {
  draws: /^(multiDraw|draw)(Range)?(Arrays|Elements)/,
  pipelines: /^linkProgram$/,
  buffers: /^createBuffer$/,
  textures: /^createTexture$/,
};

export const counts = Object.fromEntries(Object.keys(COUNTED).map((name) => [name, 0]));

export function countCallsOf(prototype) {
  for (const method of Object.getOwnPropertyNames(prototype)) {
    const name = Object.keys(COUNTED).find((each) => COUNTED[each].test(method));
    if (!name) continue;
    const original = prototype[method];
    prototype[method] = function (...args) {
      counts[name]++;
      return original.apply(this, args);
    };
  }
}

for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) countCallsOf(prototype);
globalThis.plainCounts = counts;
