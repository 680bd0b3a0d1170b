import { connection } from "next/server";
import { referenceSource } from "@/app/reference/source.ts";
import { ReferenceIndex } from "@/components/reference/reference-index";

export const metadata = { title: { absolute: "API reference" } };

export default async function Page() {
  // The APIs are those of the config that is running, not of the one that was there at the build.
  await connection();
  return <ReferenceIndex entries={await (await referenceSource()).list()} />;
}
