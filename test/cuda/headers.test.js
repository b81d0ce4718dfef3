// The tracer declares CUPTI's interface itself. The compiler checks those declarations against NVIDIA's headers.
const fs = require('node:fs');
const path = require('node:path');
const { root, run } = require('../support/process');
const { CUDA_VERSIONS, cudaToolkit } = require('./folders');

const read = (...parts) => fs.readFileSync(path.join(...parts), 'utf8');
const headerOf = (major, name) => read(cudaToolkit(major), 'include', name);

function compile(major, input) {
  const folders = [
    `${cudaToolkit(major)}/include`,
    path.join(root, 'native'),
    path.join(__dirname, 'stand-in'),
  ];
  return run(
    'c++',
    ['-std=c++17', '-fsyntax-only', ...folders.map((folder) => `-I${folder}`), '-xc++', '-'],
    { input },
  );
}

/** The rows of the table in calls.cc, each with the offsets that it gives. */
const CALLS = [...read(root, 'native/cuda/calls.cc').matchAll(/^ {4}(\w*)[({]"(cu\w+)"(.*)[)}],$/gm)].map(
  ([, maker, name, rest]) => {
    const offsets = rest.match(/\b\d+\b/g) ?? [];
    const bytes = ['linearCopy', 'upload', 'readback', 'allocation'].includes(maker)
      ? offsets.shift()
      : undefined;
    return {
      name,
      bytes,
      stream: offsets[0],
      launches: /^(kernel|copy|linearCopy|unrecorded|upload|readback|)$/.test(maker),
    };
  },
);

/** The members of a call's structure of parameters; undefined if this version lacks the call. */
function parametersOf(header, name) {
  return new RegExp(`struct ${name}_params_st \\{([^}]*)`).exec(header)?.[1];
}

describe.each(Object.keys(CUDA_VERSIONS))('CUDA %s', (major) => {
  test('every number and record matches', async () => {
    expect(await compile(major, '#include "layout_check.cc"')).toMatchObject({ status: 0, stderr: '' });
  });

  test("every call's stream and size are where the table says", async () => {
    const header = headerOf(major, 'generated_cuda_meta.h');
    const checks = CALLS.flatMap(({ name, stream, bytes, launches }) => {
      const members = parametersOf(header, name);
      if (members === undefined) return [];
      const streamMember = /CUstream (\w+);/.exec(members)?.[1];
      const check = (member, offset) => `static_assert(offsetof(${name}_params, ${member}) == ${offset});`;
      return [
        ...(launches && streamMember ? [check(streamMember, stream)] : []),
        ...(stream && !streamMember ? [`#error ${name} has no stream`] : []),
        ...(bytes ? [check(/size_t (ByteCount|bytesize|size|N);/.exec(members)[1], bytes)] : []),
      ];
    });
    expect(checks.length).toBeGreaterThan(35);
    const input = ['#include <cupti.h>', '#include <cstddef>', ...checks].join('\n');
    expect(await compile(major, input)).toMatchObject({ status: 0, stderr: '' });
  });
});

test('the table has every copy and fill of the newest version, and no call that does not exist', () => {
  const known = headerOf(13, 'cupti_driver_cbid.h').match(/(?<=CBID_)cu\w+/g);
  const names = CALLS.map(({ name }) => name);
  expect(names.filter((name) => !known.includes(name))).toEqual([]);
  // A call with a second version is the one from before CUDA 3.2, whose addresses have 32 bits.
  const current = known.filter((name) => !/_pt(sz|ds)$/.test(name) && !known.includes(`${name}_v2`));
  const copies = current.filter((name) => /^cuMem(cpy|set)/.test(name) && name !== 'cuMemcpy_v2');
  expect(copies.filter((name) => !names.includes(name))).toEqual([]);
});
