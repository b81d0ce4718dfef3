// scripts/bundle.js replaces the compiled form of this file with the library itself.

export { getNodeValue, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
