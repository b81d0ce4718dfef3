// The short names of kernels, for names of the forms that real libraries have.
const { traceProgram } = require('../support/cuda/run');
const { standIn } = require('./support');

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
});
