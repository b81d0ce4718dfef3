const js = require('@eslint/js');
const { defineConfig, globalIgnores } = require('eslint/config');
const globals = require('globals');
const typescript = require('typescript-eslint');

module.exports = defineConfig(
  globalIgnores(['build/', 'build-*/', 'dist/', 'prebuilds/']),
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' },
  },
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs' } },
  { files: ['test/**'], languageOptions: { globals: globals.jest } },
  {
    files: ['lib/**/*.ts'],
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
);
