import { useEffect } from "react";

/** A key that is no part of typing or of a browser's shortcut. */
export function isBareKey({ target, metaKey, ctrlKey, altKey, defaultPrevented }: KeyboardEvent): boolean {
  const taken = "input:not([type=checkbox]), textarea, select, [role=dialog]";
  return !(metaKey || ctrlKey || altKey || defaultPrevented || (target instanceof Element && target.closest(taken)));
}

/** `j` and `k` move through the rows of the page's tables, as the arrows do once a row has the focus. */
export function useRowKeys() {
  useEffect(() => {
    function move(event: KeyboardEvent) {
      const row = document.activeElement?.closest<HTMLElement>("[data-row]");
      const steps: Record<string, number> = row ? { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 } : { j: 1 };
      const step = steps[event.key];
      if (!step || !isBareKey(event)) return;
      const rows = [...document.querySelectorAll<HTMLElement>("main [data-row]")];
      rows[row ? rows.indexOf(row) + step : 0]?.focus();
      event.preventDefault();
    }
    document.addEventListener("keydown", move);
    return () => document.removeEventListener("keydown", move);
  }, []);
}
