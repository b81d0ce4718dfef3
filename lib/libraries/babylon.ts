// What the labels of Babylon.js's WebGPUEngine say, and what they do not.

/** Its passes and encoders begin with the frame and their place in it, as in "[12|3] - MainRenderPass". */
export const BABYLON_COUNTERS = /^\[\d+\|\d+\] - /;

/** The label of a pipeline only lists the state of its targets, so that unlike shaders share it. */
export const BABYLON_PIPELINE = /^RenderPipeline_.*_textureState\d+$/;

/** A comment in each shader names it, as in "//#define SHADER_NAME fragment:kernelBlur". */
export const babylonShaderName = (code: string): string | undefined =>
  /#define SHADER_NAME \w+:([\w.-]+)$/m.exec(code)?.[1];

/** The name of a shader that was loaded from a file is its URL, which may hold a secret. */
export const withoutShaderUrls = (code: string): string =>
  code.replace(/(#define SHADER_NAME \w+:).*[/?].*/g, '$1');
