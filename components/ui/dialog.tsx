"use client";

import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type FormEvent, type ReactNode, useRef, useState } from "react";
import { Button, IconButton } from "./button";
import { cx } from "./cx";
import { Callout } from "./states";

export interface DialogProps {
  title: ReactNode;
  description?: ReactNode;
  /** The button that opens it. Without one, it is open while mounted, or as `open` says. */
  trigger?: ReactNode;
  open?: boolean;
  onClose?(): void;
  /** A function is given the way to close. The content is mounted afresh at each opening. */
  children?: ReactNode | ((close: () => void) => ReactNode);
}

function Sheet({
  title,
  description,
  trigger,
  open,
  onClose,
  children,
  className,
}: DialogProps & { className: string }) {
  const [triggered, setTriggered] = useState(false);
  // Radix gives the focus back only to a trigger of its own.
  const opener = useRef<Element>(null);
  const close = () => {
    setTriggered(false);
    onClose?.();
  };
  return (
    <Radix.Root
      open={open ?? (!trigger || triggered)}
      onOpenChange={(opened) => (opened ? setTriggered(true) : close())}
    >
      {trigger && <Radix.Trigger asChild>{trigger}</Radix.Trigger>}
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 bg-scrim" />
        <Radix.Content
          {...(description ? {} : { "aria-describedby": undefined })}
          onOpenAutoFocus={(event) => {
            opener.current = document.activeElement;
            // Enter is often still down, and must not land on a button that copies, refunds or deletes.
            const sheet = event.currentTarget as HTMLElement;
            if (sheet.querySelector("input, select, textarea")) return;
            event.preventDefault();
            sheet.focus();
          }}
          onCloseAutoFocus={() => opener.current instanceof HTMLElement && opener.current.focus()}
          className={cx(
            "fixed z-40 grid grid-cols-1 content-start gap-4 overflow-y-auto p-5 shadow-float outline-none",
            className,
          )}
        >
          <div className="wrap-anywhere pr-8">
            <Radix.Title className="font-semibold text-base">{title}</Radix.Title>
            {description && (
              <Radix.Description asChild>
                <div className="mt-1 text-muted">{description}</div>
              </Radix.Description>
            )}
          </div>
          {typeof children === "function" ? children(close) : children}
          <IconButton label="Close" icon={X} onClick={close} className="absolute top-4 right-3" />
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const Dialog = (props: DialogProps) => (
  <Sheet
    className="inset-x-3 top-[10dvh] mx-auto max-h-[84dvh] max-w-lg rounded-xl border bg-surface motion-safe:animate-appear"
    {...props}
  />
);

export const SidePanel = (props: DialogProps) => (
  <Sheet className="inset-y-0 right-0 w-full max-w-2xl border-l bg-canvas" {...props} />
);

export interface FormProps {
  /** The submit button's words: say what it does. */
  action: string;
  danger?: boolean;
  disabled?: boolean;
  /** Gets the named controls' values. A rejection is shown in the form. */
  onSubmit(values: Record<string, string>): unknown;
  onCancel?(): void;
  children?: ReactNode;
}

/** Fields, the error of the last try, and the buttons. */
export function Form({ action, danger, disabled, onSubmit, onCancel, children }: FormProps) {
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: string }>({});
  async function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    event.stopPropagation();
    const values = [...new FormData(event.currentTarget)].map(([name, value]) => [name, String(value)]);
    setState({ busy: true });
    try {
      await onSubmit(Object.fromEntries(values));
      setState({});
    } catch (error) {
      setState({ error: error instanceof Error ? error.message : String(error) });
    }
  }
  return (
    // Sent before the page's script has loaded, a GET would put a password in the URL.
    <form method="post" onSubmit={submit} className="grid grid-cols-1 gap-4">
      {children}
      {error && <Callout tone="bad">{error}</Callout>}
      <div className="flex justify-end gap-2">
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button type="submit" variant={danger ? "danger" : "primary"} busy={busy} disabled={disabled}>
          {action}
        </Button>
      </div>
    </form>
  );
}

/** A confirmation, with fields or without. It closes once `onSubmit` has succeeded. */
export function Confirm(props: Omit<DialogProps, "children"> & Omit<FormProps, "onCancel">) {
  const { action, danger, disabled, onSubmit, children, ...dialog } = props;
  return (
    <Dialog {...dialog}>
      {(close) => (
        <Form
          {...{ action, danger, disabled }}
          onCancel={close}
          onSubmit={async (values) => {
            await onSubmit(values);
            close();
          }}
        >
          {children}
        </Form>
      )}
    </Dialog>
  );
}
