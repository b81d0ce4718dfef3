// The debug markers through which JavaScript tells the Vulkan layer about the WebGPU work that follows them.
// native/vulkan/layer/zones/webgpu_markers.h reads them. Unlike a debug group, a marker need not be balanced, so it can
// neither cause a validation error nor hide one of the program's.

const PREFIX = '\x01gt';

export const Marker = {
  /** With a pipeline's number from internPipeline(), or 0: the pipeline that is set. It may also be a debug name. */
  pipeline: `${PREFIX}K`,
  /** The next dispatch of the program is indirect. Dawn puts one of its own before it, which has no label. */
  indirect: `${PREFIX}I`,
  /** With a stack's number, or 0: where the work was launched from. */
  stack: `${PREFIX}S`,
  /** With a name: begins a label zone. */
  beginLabel: `${PREFIX}B`,
  endLabel: `${PREFIX}E`,
  /** With a name: names the open render pass. */
  passLabel: `${PREFIX}P`,
  /** With the text of window-marker.ts: the windows that the work is encoded in. */
  windows: `${PREFIX}Z`,
} as const;

export const NO_PIPELINE = `${Marker.pipeline}0`;

/** Gives out the numbers that markers hold. Each is 0 if there are too many. */
export interface MarkerNumbers {
  finestDetail(): number;
  internLabel(text: string): number;
  addStackFrame(caller: number, inFunction: string, file: string, line: number, column: number): number;
  internPipeline(name: string, identity: string, entryPoint: string, wgsl: string): number;
}
