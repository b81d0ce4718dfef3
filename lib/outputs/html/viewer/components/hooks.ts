import { createContext } from 'preact';
import { useContext, useLayoutEffect, useReducer } from 'preact/hooks';
import type { Store } from '../store';

export const StoreContext = createContext<Store | undefined>(undefined);

export function useStore(): Store {
  return useContext(StoreContext)!;
}

/** Renders the calling component again each time that `target` fires an event. */
export function useRenderOn(target: EventTarget, type: string): void {
  const [, render] = useReducer((count: number, _: Event) => count + 1, 0);
  useLayoutEffect(() => {
    target.addEventListener(type, render);
    return () => target.removeEventListener(type, render);
  }, [target, type]);
}
