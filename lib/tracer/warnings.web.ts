export function emitWarning(text: string): void {
  console.warn(`GpuTracerWarning: ${text}`);
}

export const printWarningNow = emitWarning;
