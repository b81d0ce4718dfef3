import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { TimelineCanvas } from '../timeline/canvas';
import { useStore } from './hooks';
import { Selection } from './selection';
import { Toolbar } from './toolbar';
import { type Tip, Tooltip } from './tooltip';

function Tracks(): VNode {
  const store = useStore();
  const box = useRef<HTMLDivElement>(null);
  const [tip, setTip] = useState<Tip>();
  useLayoutEffect(() => void new TimelineCanvas(store, box.current!, setTip), [store]);
  return (
    <>
      <div
        id="timeline"
        ref={box}
        tabIndex={0}
        role="application"
        aria-label="Timeline"
        aria-describedby="selection"
      >
        <canvas />
        <div />
      </div>
      <Tooltip tip={tip} />
    </>
  );
}

/** It and its `children` stick to the top of the window, so that a link further down can be seen to work. */
export function Timeline({ children }: { children: ComponentChildren }): VNode {
  const section = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    // The style sheet keeps other things from scrolling under it.
    const tellHeight = (): void =>
      document.documentElement.style.setProperty('--timeline-height', `${section.current!.offsetHeight}px`);
    new ResizeObserver(tellHeight).observe(section.current!);
  }, []);
  return (
    <section id="timeline-section" ref={section} aria-label="Timeline">
      <Toolbar />
      <Tracks />
      <Selection />
      {children}
    </section>
  );
}
