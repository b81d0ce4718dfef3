// scripts/bundle.js replaces the compiled form of this file with the library itself.

export type * from 'wesl/core' with { 'resolution-mode': 'import' };
export {
  bindIdents,
  childElems,
  elemScalar,
  evalConstExpr,
  isFloatScalar,
  parseSrcModule,
  RecordResolver,
  refDecl,
  scalarToNumber,
  typeOfDecl,
  typeOfExpr,
  typeToString,
  // @ts-expect-error The library is an ES module, which CommonJS cannot require on Node 20. The bundle converts it.
} from 'wesl/core';
