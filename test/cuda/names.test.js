// The short names of kernels, for names of the forms that real libraries have.
const { traceProgram } = require('../support/cuda/run');
const { standIn } = require('./support');

/** As in `Layout<Extent<1000>, Extent<1001>>`. `extent` is the substitution that stands for the template `Extent`. */
const layout = (count, extent) =>
  `6LayoutIJ6ExtentILi1000EE${Array.from({ length: count - 1 }, (_, i) => `${extent}ILi${1001 + i}EE`).join('')}EE`;
const LONG = `_ZN5tiles8multiplyI7Forward${layout(100, 'S3_')}EEvPi`;
/** Each type is a pair of the one before, so the whole name would have 2^100 of them. */
const doubling = Array.from({ length: 100 }, (_, i) => `S${(i + 1).toString(36).toUpperCase()}_`)
  .map((last) => `S0_I${last}${last}E`)
  .join('');

const NAMES = [
  ['triton_poi_fused_add_0', 'triton_poi_fused_add_0'],
  ['f', 'f'],
  ['_Znot a mangled name', '_Znot a mangled name'],
  ['_Z13mul_mat_vec_qIL9ggml_type2ELi1ELb0EEvPKvS2_Pf', 'mul_mat_vec_q<2, 1, false>'],
  ['_Z11k_bin_bcastIXadL_ZL6op_addffEEfffEvPKT0_', 'k_bin_bcast<op_add, float, float, float>'],
  [
    '_ZN2at6native29vectorized_elementwise_kernelILi4ENS0_15CUDAFunctor_addIfEESt5arrayIPcLm3EEEEviT0_T1_',
    'vectorized_elementwise_kernel<CUDAFunctor_add>',
  ],
  ['_ZN2at6native12_GLOBAL__N_110layer_normIfLb0EEEviPT_', 'layer_norm<float, false>'],
  ['_ZN2at6native5applyILi4EZZNS0_4geluERiENKUlvE_clEvEUlfE_EEviT0_', 'apply<4, gelu>'],
  ['_ZN12_GLOBAL__N_17softmaxEPf', 'softmax'],
  ['_ZN7cutlass7Kernel2I20cutlass_80_gemm_tn_1EEvNT_6ParamsE', 'Kernel2<cutlass_80_gemm_tn_1>'],
  // libstdc++ demangles none of the rest, which have over 1,024 characters.
  [LONG, 'multiply<Forward, Layout>'],
  [`_ZN5tiles8multiplyI8Backward${layout(2000, 'S3_')}EEvPi`, 'multiply<Backward, Layout>'],
  [`_Z5applyIZ4geluRiEUlfE_${layout(120, 'S3_')}Lb1EEvT_`, 'apply<gelu, Layout, true>'],
  [`_Z4growI4PairIiiE${doubling}EvT_`, 'grow<Pair>'],
  [`_Z4deepI${'P'.repeat(50_000)}iEvv`, 'deep<...>'],
];

test('each has its function and its template arguments, and its whole name as the entry point', async () => {
  const program = ({ require }, names) => {
    const cuda = require('./cuda/driver').openCuda();
    for (const name of names) cuda.launcher(name)(0);
    cuda.synchronize();
  };
  const run = await traceProgram(program, { env: standIn(), args: NAMES.map(([mangled]) => mangled) });
  const kernels = run.zones.filter(({ kind }) => kind === 'dispatch');
  expect(kernels.map(({ name }) => name)).toEqual(NAMES.map(([, short]) => short));
  expect(await run.kernel('layer_norm')).toMatchObject({ names: ['layer_norm<float, false>'] });
  expect(kernels[8].entryPoint).toBe('(anonymous namespace)::softmax(float*)');
  expect(kernels[10].entryPoint).toMatch(
    /^void tiles::multiply<Forward, Layout<(Extent<10\d\d>(, )?){100} > >\(int\*\)$/,
  );
});
