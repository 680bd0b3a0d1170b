import { type RefObject, useEffect } from "react";

const EVENTS = ["pointermove", "pointerout", "focusin", "focusout", "selectionchange"];
/** A pointer that was left lying on a table must not keep it out of date for good. */
const IDLE_MS = 15_000;

/** Reports whether someone is pointing at, moving through or selecting in `frame`, so that its rows can hold still. */
export function useHold(frame: RefObject<HTMLElement | null>, always: boolean, hold?: (held: boolean) => void) {
  useEffect(() => {
    if (!hold) return;
    let idle: ReturnType<typeof setTimeout>;
    const report = () => {
      const selection = getSelection();
      const kept = always || Boolean(selection?.isCollapsed === false && frame.current?.contains(selection.anchorNode));
      // On a touch screen, what was last tapped stays hovered.
      const pointing = matchMedia("(hover: hover)").matches && frame.current?.querySelector("tbody:hover");
      hold(Boolean(kept || pointing || frame.current?.querySelector(":focus-visible")));
      clearTimeout(idle);
      idle = setTimeout(() => hold(kept), IDLE_MS);
    };
    report();
    const listening = new AbortController();
    for (const name of EVENTS) document.addEventListener(name, report, { signal: listening.signal });
    return () => {
      listening.abort();
      clearTimeout(idle);
    };
  }, [frame, always, hold]);
}
