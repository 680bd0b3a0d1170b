"use client";

import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { Button, type ButtonProps, IconButton } from "./button";
import { cx } from "./cx";

/** `navigator.clipboard` is missing on plain HTTP, which is how a dashboard on a private network is often reached. */
async function copy(text: string) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}

/** With children it is a worded button; without, an icon named by `label`. */
export function CopyButton({
  text,
  label = "Copy",
  children,
  ...props
}: ButtonProps & { text: string; label?: string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(setCopied, 1500, false);
    return () => clearTimeout(timer);
  }, [copied]);

  const button = { ...props, icon: copied ? Check : Copy, onClick: () => copy(text).then(() => setCopied(true)) };
  if (children) return <Button {...button}>{children}</Button>;
  return <IconButton {...button} label={copied ? "Copied" : label} className={cx("h-6", props.className)} />;
}
