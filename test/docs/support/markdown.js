// The manual's pages, as far as the tests read them.
const fs = require('node:fs');
const path = require('node:path');
const { root } = require('../../support/process');

const FENCED = /^( *)(```+|~~~+)(.*)\n([^]*?)^ *\2 *$/gm;

/** Paths from the root. */
const pages = [
  'README.md',
  ...fs
    .readdirSync(path.join(root, 'docs'), { recursive: true })
    .flatMap((name) => (name.endsWith('.md') ? [`docs/${name}`] : [])),
];

const read = (page) => fs.readFileSync(path.join(root, page), 'utf8');
const prose = (page) => read(page).replace(FENCED, '');

/** Each is `{ line, language, code }`. */
function blocksOf(page) {
  const text = read(page);
  return [...text.matchAll(FENCED)].map(({ 1: indent, 3: language, 4: code, index }) => ({
    line: text.slice(0, index).split('\n').length,
    language: language.trim(),
    code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }));
}

/** Whether a block needs vitest or mitata. test/libraries installs those, and runs such blocks. */
const importsHarness = ({ code }) => /from '(vitest|mitata)'/.test(code);

/** The same for a block that needs a browser. */
const needsBrowser = ({ code }) => /from 'gpu-tracer\/(web|playwright)'/.test(code);

/** The targets of links and images that lie in the repository. */
function linksOf(page) {
  const text = prose(page).replace(/`[^`\n]*`/g, '');
  const targets = [...text.matchAll(/\]\(([^)\s]+)|^\[[^\]]+\]: +(\S+)/gm)].map(
    (match) => match[1] ?? match[2],
  );
  return targets.filter((target) => !/^[a-z]+:/.test(target));
}

/** The anchors that GitHub gives the headings. */
function anchorsOf(page) {
  return [...prose(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

module.exports = { anchorsOf, blocksOf, importsHarness, linksOf, needsBrowser, pages, read };
