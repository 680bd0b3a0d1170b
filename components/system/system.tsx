"use client";

import { Page } from "@/components/ui";
import { Backends } from "./backends";
import { Nodes } from "./nodes";
import { Pauses } from "./pauses";

export function System() {
  return (
    <Page title="System">
      <Backends />
      <Pauses />
      <Nodes />
    </Page>
  );
}
