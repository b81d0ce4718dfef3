// scripts/bundle.js replaces the compiled form of this file with the library itself.

// @ts-expect-error The library is an ES module, which CommonJS cannot require on Node 20. The bundle converts it.
export { default as stringWidth } from 'string-width';
