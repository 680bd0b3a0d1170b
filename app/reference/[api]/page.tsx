import { headers } from "next/headers";
import { notFound } from "next/navigation";
import { cache } from "react";
import { referenceSource } from "@/app/reference/source.ts";
import { ReferencePage } from "@/components/reference/reference-page";

type Props = { params: Promise<{ api: string }> };

const describe = cache(async (name: string) => {
  const peer = { headers: Object.fromEntries(await headers()), address: null, secure: false };
  return (await (await referenceSource()).describe(name, peer)) ?? notFound();
});

export async function generateMetadata({ params }: Props) {
  const { title } = await describe((await params).api);
  return { title: { absolute: `${title} reference` } };
}

export default async function Page({ params }: Props) {
  return <ReferencePage reference={await describe((await params).api)} />;
}
