import { type RefObject, useEffect } from "react";

const EVENTS = ["pointerover", "pointerout", "focusin", "focusout", "selectionchange"];

/** Reports whether someone is pointing at, moving through or selecting in `frame`, so that its rows can hold still. */
export function useHold(frame: RefObject<HTMLElement | null>, always: boolean, hold?: (held: boolean) => void) {
  useEffect(() => {
    if (!hold) return;
    const report = () => {
      const selection = getSelection();
      const selecting = selection?.isCollapsed === false && frame.current?.contains(selection.anchorNode);
      // On a touch screen, what was last tapped stays hovered.
      const pointing = matchMedia("(hover: hover)").matches && frame.current?.querySelector("tbody:hover");
      hold(Boolean(always || selecting || pointing || frame.current?.querySelector(":focus-visible")));
    };
    report();
    const listening = new AbortController();
    for (const name of EVENTS) document.addEventListener(name, report, { signal: listening.signal });
    return () => listening.abort();
  }, [frame, always, hold]);
}
