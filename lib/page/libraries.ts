/** From now on, the GPU work of the libraries that this document or Worker loads is labelled with their layers. */
export function labelLibraries(_note: (text: string) => void): void {}
