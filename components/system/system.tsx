"use client";

import { Page } from "@/components/ui";
import { Nodes } from "./nodes";
import { Pauses } from "./pauses";

export function System() {
  return (
    <Page title="System">
      <Pauses />
      <Nodes />
    </Page>
  );
}
