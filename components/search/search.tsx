"use client";

import { SearchIcon } from "lucide-react";
import { Dialog } from "radix-ui";
import { useEffect, useState } from "react";
import { isBareKey } from "@/components/shell/keys";
import { Kbd } from "@/components/ui";
import { Palette } from "./palette";

/** The search box of every page. */
export function Search() {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      const chord = event.key === "k" && (event.metaKey || event.ctrlKey);
      if (!chord && !(event.key === "/" && isBareKey(event))) return;
      event.preventDefault();
      setOpen(true);
    }
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger
        aria-keyshortcuts="/ Meta+K Control+K"
        className="flex h-9 min-w-0 max-w-lg flex-1 items-center gap-2 rounded-lg border bg-surface px-3 text-muted hover:border-line-strong"
      >
        <SearchIcon className="size-4 shrink-0" />
        <span className="flex-1 truncate text-left">Search for a request ID, idempotency key or customer</span>
        <span aria-hidden className="pointer-coarse:hidden">
          <Kbd>/</Kbd>
        </span>
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-40 bg-scrim" />
        <Dialog.Content
          aria-describedby={undefined}
          className="fixed inset-x-3 top-3 z-40 mx-auto max-w-2xl overflow-clip rounded-xl border bg-surface shadow-float motion-safe:animate-appear sm:top-[12dvh]"
        >
          <Dialog.Title className="sr-only">Search</Dialog.Title>
          <Palette onDone={() => setOpen(false)} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
