"use client";

import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";
import { IconButton } from "./button";
import { cx } from "./cx";
import { FormStatusContext, useRefusalOnRemoval } from "./refusal";
import { Form, type FormProps } from "./submit";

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
  const formStatus = useRefusalOnRemoval(triggered);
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
          <FormStatusContext value={formStatus}>
            {typeof children === "function" ? children(close) : children}
          </FormStatusContext>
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

/** A confirmation, with fields or without. It closes once `onSubmit` has succeeded. */
export function Confirm(props: Omit<DialogProps, "children"> & Omit<FormProps, "onCancel">) {
  const { action, danger, disabled, edit, onSubmit, children, ...dialog } = props;
  return (
    <Dialog {...dialog}>
      {(close) => (
        <Form
          {...{ action, danger, disabled, edit }}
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
