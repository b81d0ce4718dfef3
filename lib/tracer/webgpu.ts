/** Pass to `create()` of the `webgpu` package, so that zones get their WGSL names. */
export const webgpuFlags: string[] = [
  'enable-dawn-features=disable_symbol_renaming,use_user_defined_labels_in_backend',
];
