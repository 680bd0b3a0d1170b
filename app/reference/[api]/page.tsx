import { headers } from "next/headers";
import { notFound } from "next/navigation";
import { cache } from "react";
import { runningRuntime } from "@/app/reference/runtime.ts";
import { ReferencePage } from "@/components/reference/reference-page";

type Props = { params: Promise<{ api: string }> };

const describe = cache(async (name: string) => {
  const peer = { headers: Object.fromEntries(await headers()), address: null, secure: false };
  return (await (await runningRuntime()).references.describe(name, peer)) ?? notFound();
});

export async function generateMetadata({ params }: Props) {
  const { title } = await describe((await params).api);
  return { title: { absolute: `${title} reference` } };
}

export default async function Page({ params }: Props) {
  return <ReferencePage reference={await describe((await params).api)} />;
}
