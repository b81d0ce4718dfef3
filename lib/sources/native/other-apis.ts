// Recognizes the GPU APIs that no source traces, by the libraries that they load.

const OTHER_APIS: [library: RegExp, explanation: string][] = [
  [
    /[\\/](lib)?amdhip64[^\\/]*$/im,
    "The program loaded HIP, which gpu-tracer does not trace. Choose Vulkan as its GPU library's backend, or use AMD's rocprofv3.",
  ],
  [
    // These are its libraries for macOS and Windows. The advice about Metal would not help it.
    /[\\/](libonnxruntime[\d.]*\.dylib|onnxruntime\.dll)$/im,
    'The program loaded onnxruntime, which on macOS and Windows has no execution provider that uses Vulkan. Its WebGPU ' +
      "is its own, on Metal or Direct3D 12, so gpu-tracer cannot see its work. Use onnxruntime's option enableProfiling.",
  ],
  [
    // Metal's own framework is in nearly every process. A GPU's driver is loaded only with a device.
    /\/(AGXMetal|\w+MTLDriver|AppleParavirtGPUMetal)[^/]*$/m,
    'The program used Metal, which gpu-tracer traces only through WebGPU or MoltenVK. Choose one of those as its GPU ' +
      "library's backend, or use the Metal System Trace of Xcode's Instruments.",
  ],
];

/** `libraries` has the path of a process's library at the end of each line. */
export function explainOtherApi(libraries: string): string | undefined {
  return OTHER_APIS.find(([library]) => library.test(libraries))?.[1];
}

export function loadedLibraries(): string[] {
  return (process.report.getReport() as { sharedObjects?: string[] }).sharedObjects ?? [];
}

export function explainOtherApiOfThisProcess(): string | undefined {
  return explainOtherApi(loadedLibraries().join('\n'));
}
