const js = require('@eslint/js');
const { defineConfig, globalIgnores } = require('eslint/config');
const importX = require('eslint-plugin-import-x');
const globals = require('globals');
const typescript = require('typescript-eslint');

/** The layers of lib/, lowest first. A part may import from itself and from lower layers, but not from its own layer. */
const LAYERS = [
  ['util'],
  ['format', 'stats', 'wgsl'],
  ['model', 'libraries'],
  ['query'],
  ['decode'],
  ['sources/common'],
  ['sources/native', 'sources/webgpu', 'sources/v8'],
  ['sources/webgl'],
  ['analysis'],
  ['trace', 'importers', 'capture', 'flight-recorder'],
  ['outputs'],
  ['live'],
  ['tracer', 'page'],
  ['browser'],
  ['index.ts', 'measures.ts', 'bench', 'otel', 'playwright', 'web', 'preload'],
  ['replay'],
  ['cli'],
];

/** These parts see only the model, so that they work in the same way for every source of GPU time. */
const WITHOUT_SOURCES = ['analysis', 'trace', 'importers', 'flight-recorder', 'outputs'];

// Each zone lists what is allowed, so nothing can import a new folder until it has a place in LAYERS.
const zones = LAYERS.flatMap((layer, level) =>
  layer.map((part) => {
    const lower = LAYERS.slice(0, level)
      .flat()
      .filter((other) => !(WITHOUT_SOURCES.includes(part) && other.startsWith('sources/')));
    const allowed = [...lower, part];
    return {
      target: `lib/${part}`,
      from: 'lib',
      except: allowed,
      message: `lib/${part} may import only from: ${allowed.join(', ')}.`,
    };
  }),
);

module.exports = defineConfig(
  globalIgnores(['build/', 'build-*/', 'dist/', 'prebuilds/']),
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' },
  },
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs' } },
  { files: ['{bench,test}/**/pages/**/*.mjs'], languageOptions: { globals: globals.browser } },
  { files: ['test/**'], languageOptions: { globals: globals.jest } },
  {
    files: ['lib/**/*.{ts,tsx}'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: __dirname } },
    rules: {
      '@typescript-eslint/consistent-type-imports': ['error', { disallowTypeAnnotations: false }],
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      // What only some programs need is loaded on first use, and that must not be asynchronous.
      '@typescript-eslint/no-require-imports': 'off',
      // Finding a zone's source location takes methods as values, and never calls them.
      '@typescript-eslint/unbound-method': 'off',
      // The compiler checks this, and lets a leading underscore mark a parameter as unused.
      '@typescript-eslint/no-unused-vars': 'off',
    },
  },
  {
    files: ['lib/**/*.{ts,tsx}'],
    plugins: { 'import-x': importX },
    settings: {
      'import-x/resolver-next': [importX.createNodeResolver({ extensions: ['.ts', '.tsx', '.js', '.json'] })],
    },
    rules: {
      'import-x/no-restricted-paths': ['error', { basePath: __dirname, zones }],
      // The rule above does not see import() in a type, so that is allowed only as the type of a require() call.
      'no-restricted-syntax': [
        'error',
        {
          selector: 'TSImportType:not(TSAsExpression[expression.callee.name="require"] > TSTypeQuery > *)',
          message: 'Use "import type", which is checked against the layers of lib/.',
        },
      ],
    },
  },
);
