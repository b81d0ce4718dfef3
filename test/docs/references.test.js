// What the manual refers to must exist.
const fs = require('node:fs');
const path = require('node:path');
const { root } = require('../support/process');
const { anchorsOf, linksOf, pages, read } = require('./support/markdown');

test.each(pages)('the links of %s lead to files and headings that exist', (page) => {
  const broken = linksOf(page).filter((link) => {
    const [file, anchor] = link.split('#');
    const target = file ? path.join(path.dirname(page), decodeURI(file)) : page;
    return !fs.existsSync(path.join(root, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('the README links to every page', () => {
  expect(linksOf('README.md')).toEqual(expect.arrayContaining(pages.slice(1)));
});

test('docs/reference/errors.md lists exactly the codes that the package throws', () => {
  const codes = (text, pattern) => [...new Set([...text.matchAll(pattern)].map((match) => match[1]))].sort();
  const sources = fs
    .readdirSync(path.join(root, 'lib'), { recursive: true })
    .filter((file) => file.endsWith('.ts') && file !== 'errors.ts')
    .map((file) => read(`lib/${file}`));
  // A code that is compared with is Node's own.
  const thrown = codes(sources.join('\n'), /(?<!== )'(ERR_\w+)'/g);
  expect(codes(read('docs/reference/errors.md'), /^\| `(ERR_\w+)`/gm)).toEqual(thrown);
  expect(codes(read('lib/util/errors.ts'), /'(ERR_\w+)'/g)).toEqual(thrown);
});
