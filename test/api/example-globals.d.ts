// What the examples in the documentation comments may use without declaring it.

declare const tracer: import('gpu-tracer').GpuTracer;

declare function runGpuWork(): Promise<void>;
declare function runTunedGpuWork(): Promise<void>;
declare function uploadInput(): void;
declare function checkOutput(): Promise<void>;
declare function freeBuffers(): void;

/** A GPUDevice. */
declare const device: { queue: object; createComputePipeline(descriptor: object): object };

declare const commandBuffer: bigint;
declare const queue: bigint;
declare const fence: bigint;
declare const submitInfo: object;
declare function vkCmdDispatch(commandBuffer: bigint, x: number, y: number, z: number): void;
declare function vkQueueSubmit(queue: bigint, count: number, submits: object, fence: bigint): number;
declare function vkResetCommandBuffer(commandBuffer: bigint, flags: number): number;

declare const addon: { setTracer(handle: object | null): void };

declare module 'webgpu' {
  export function create(flags: string[]): object;
}
