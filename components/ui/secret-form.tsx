"use client";

import { useState } from "react";
import { Button } from "./button";
import { Secret } from "./code";
import { Form, type FormProps } from "./submit";

interface SecretFormProps extends Pick<FormProps, "action" | "children"> {
  /** What the secret is, such as "API key". */
  label: string;
  create(values: Record<string, string>): Promise<{ secret?: string }>;
  close(): void;
}

/** For a Dialog: a form, and in its place the secret that it made. */
export function SecretForm({ label, create, close, ...form }: SecretFormProps) {
  const [made, setMade] = useState<{ secret?: string }>();
  if (!made) return <Form {...form} onCancel={close} onSubmit={(values) => create(values).then(setMade)} />;
  return (
    <>
      <Secret secret={made.secret} label={label} />
      <Button variant="primary" className="justify-self-end" onClick={close}>
        Done
      </Button>
    </>
  );
}
