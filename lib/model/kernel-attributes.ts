// The names of the attributes that sources give to a kernel. Any of them may be missing.

export const KernelAttribute = {
  /** Text: the name of its entry function, if that says anything. */
  entryPoint: 'entryPoint',
  /** Text, as in "64,1,1". */
  workgroupSize: 'workgroupSize',
  /** A number: how long the driver took to create it the first time. */
  compileNs: 'compileNs',
  /** 1 if its source never sees its code, or the lines that launch it. */
  onlyMachineCode: 'onlyMachineCode',
  /** Text: the identity of the WGSL from which a Vulkan kernel was compiled. The decoder makes that the kernel's identity. */
  wgslIdentity: 'wgslIdentity',
  /** Text: the identity in the record of such a kernel, which is all that older traces have. The decoder adds it. */
  spirvIdentity: 'spirvIdentity',
  /** Bytes. These are there only if the trace was asked to keep shaders. */
  spirv: 'spirv',
  wgsl: 'wgsl',
  glsl: 'glsl',
} as const;

/** Each of the driver's statistics is an attribute with this before the driver's name for it. Its value is a number. */
export const STATISTIC_PREFIX = 'statistic:';
/** The driver's description of that statistic has this before the same name. */
export const DESCRIPTION_PREFIX = 'description:';
