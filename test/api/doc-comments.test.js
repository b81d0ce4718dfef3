// Every public function and method is documented in the published declarations, with an example that compiles.
const path = require('node:path');
const ts = require('typescript');
const manifest = require('../../package.json');
const { root } = require('../support/process');

const OPTIONS = {
  module: ts.ModuleKind.Node16,
  target: ts.ScriptTarget.ESNext,
  moduleDetection: ts.ModuleDetectionKind.Force,
  lib: ['lib.esnext.d.ts'],
  types: ['node'],
  strict: true,
  skipLibCheck: true,
};

/** The declarations of what the entry points export that can be called: functions, methods and constructors. */
function publicFunctions() {
  const entries = Object.values(manifest.exports).flatMap(({ require: commonJs, types = commonJs?.types }) =>
    types ? path.join(root, types) : [],
  );
  const program = ts.createProgram(entries, OPTIONS);
  const checker = program.getTypeChecker();
  const isCallable = (node) => ts.isFunctionLike(node) || (node.type && ts.isFunctionTypeNode(node.type));
  return entries
    .flatMap((entry) => checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry))))
    .map((symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol))
    .flatMap(({ name, declarations }) =>
      declarations.flatMap((node) => [
        [name, node],
        ...(node.members ?? []).map((member) => [
          `${name}.${member.name?.getText() ?? 'constructor'}`,
          member,
        ]),
      ]),
    )
    .filter(([, node]) => isCallable(node));
}

const tagsOf = (node, name) =>
  ts
    .getJSDocTags(node)
    .filter(({ tagName }) => tagName.text === name)
    .map(({ comment }) => ts.getTextOfJSDocComment(comment) ?? '');

const functions = publicFunctions();

test('the search finds the functions of every entry point, and methods', () => {
  expect(functions.map(([name]) => name)).toEqual(
    expect.arrayContaining([
      'createGpuTracer',
      'measure',
      'WebGpuTracer.save',
      'instrument',
      'GpuTracer.beginZone',
      'ZoneBatch.summary',
      'GpuTracerError.constructor',
    ]),
  );
});

test.each(functions)('%s has a description, an @example and its @throws', (_, node) => {
  expect(ts.getTextOfJSDocComment(ts.getJSDocCommentsAndTags(node)[0]?.comment)).toMatch(/\w/);
  expect(tagsOf(node, 'example')).toContainEqual(expect.stringMatching(/\w/));
  expect(tagsOf(node, 'throws')).toContainEqual(expect.stringMatching(/`ERR_\w+`|never throws/));
});

test('every code in a @throws is one of the error codes', () => {
  const known = ts.sys.readFile(path.join(root, 'dist/util/errors.d.ts'));
  const codes = functions.flatMap(
    ([, node]) =>
      tagsOf(node, 'throws')
        .join()
        .match(/ERR_\w+/g) ?? [],
  );
  expect(codes.filter((code) => !known.includes(`'${code}'`))).toEqual([]);
});

test('the examples compile against the published declarations', () => {
  // They are given paths inside the package, where "gpu-tracer" resolves to the package itself.
  const examples = new Map(
    functions.flatMap(([name, node]) =>
      tagsOf(node, 'example').map((code, index) => [path.join(__dirname, `${name}.${index}.mts`), code]),
    ),
  );
  const host = ts.createCompilerHost(OPTIONS);
  host.readFile = (file) => examples.get(path.normalize(file)) ?? ts.sys.readFile(file);
  const files = [...examples.keys(), path.join(__dirname, 'example-globals.d.ts')];
  expect(ts.formatDiagnostics(ts.getPreEmitDiagnostics(ts.createProgram(files, OPTIONS, host)), host)).toBe(
    '',
  );
});
