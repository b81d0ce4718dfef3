// What a program that is being captured is told, and what it tells `gpu-tracer explain`.

import type { Capture } from './format';

/** The variable that has a Node program's CaptureRequest, with the `folder` of its inbox, as JSON. */
export const REQUEST_VARIABLE = 'GPU_TRACER_RUN_CAPTURE';

export interface CaptureRequest {
  readonly name: string;
  /** Take only this dispatch of those that have the name. The first is 1. */
  readonly nth?: number | undefined;
}

/** Dispatches of one kernel with the same numbers of workgroups and the same sizes of resources. */
export interface ShapeCount {
  count: number;
  /** Why they are not captured. */
  refusal?: string;
}

export interface SeenKernel {
  readonly name: string;
  readonly identity: string;
  readonly entryPoint: string;
  readonly isCompute: boolean;
}

/** What one thread, document or Worker has done so far. */
export interface Survey {
  readonly kernels: readonly SeenKernel[];
  /** Those of the kernels that were asked for. */
  readonly shapes: readonly ShapeCount[];
  /** How many dispatches had that name. */
  readonly dispatches: number;
  /** How many captures wait for the GPU. */
  readonly pending: number;
  /** The file from which it loaded Dawn. */
  readonly dawn?: string | undefined;
}

/** A capture's files come first, and then the capture, which takes the place of the last one of its shape. */
export interface CaptureSink {
  appendFile(name: string, bytes: Uint8Array): void;
  addCapture(shape: number, capture: Capture): void;
  setSurvey(survey: Survey): void;
}

/** A call of a CaptureSink in a page, with any bytes in base64. */
export interface PageMessage {
  readonly sender: number;
  readonly method: keyof CaptureSink;
  readonly args: unknown[];
}
