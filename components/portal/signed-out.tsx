"use client";

import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { Button, Loading } from "@/components/ui";
import { Brand, Tab } from "./brand";
import { call, portalPage, useSession } from "./data";

/** The frame of all that someone without a session sees. */
export function Notice({ title, children }: { title: string; children: ReactNode }) {
  const brand = useSession().data;
  return (
    <main className="mx-auto grid max-w-sm grid-cols-1 gap-5 px-4 pt-[16dvh] pb-8">
      <Tab page={title} brand={brand} />
      <div className="h-7">{brand && <Brand brand={brand} />}</div>
      <div className="grid grid-cols-1 gap-3 rounded-xl border bg-surface p-6">
        <h1 className="font-semibold text-lg tracking-tight">{title}</h1>
        {children}
      </div>
    </main>
  );
}

export const HowToSignIn = ({ title }: { title: string }) => (
  <p className="text-muted">To sign in, open the portal from your {title} account, or ask support for a link.</p>
);

// A full load, which takes the link out of the history and leaves nothing of an earlier session in memory.
const enter = () => location.replace(portalPage(""));

/** A link is redeemed by script, so a mail scanner that only fetches the page does not use it up. */
export function RedeemLink() {
  const session = useSession().data;
  // As a query it is sent once, however often the component is mounted.
  const { data, error, refetch } = useQuery<unknown, Error & { status?: number }>({
    queryKey: ["link"],
    queryFn: () => call("POST /session", { token: location.hash.slice(1) || "none" }),
    staleTime: "static",
    refetchOnWindowFocus: false,
  });
  useEffect(() => {
    if (data) enter();
  }, [data]);
  useEffect(() => {
    // A new link that is pasted over an old one differs only in its fragment, which loads no page.
    const reload = () => location.reload();
    addEventListener("hashchange", reload);
    return () => removeEventListener("hashchange", reload);
  }, []);

  if (!error) {
    return (
      <Notice title="Signing in">
        <Loading />
      </Notice>
    );
  }
  const isDead = error.status === 401;
  return (
    <Notice title={isDead ? "This link no longer works" : "You could not be signed in"}>
      <p role="alert">{error.message}</p>
      {!isDead && <Button onClick={() => refetch()}>Try again</Button>}
      {isDead && session && !session.signed_in && <HowToSignIn title={session.title} />}
      {isDead && session?.signed_in && (
        <Button variant="primary" onClick={enter}>
          <span className="truncate">Continue as {session.signed_in.customer.name}</span>
        </Button>
      )}
    </Notice>
  );
}
