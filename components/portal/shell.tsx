"use client";

import { type ReactNode, useEffect, useState } from "react";
import { Failure, SiteContext } from "@/components/ui";
import { Tab } from "./brand";
import { portalPage, useSession, VisitContext } from "./data";
import { Frame } from "./frame";
import { HowToSignIn, Notice } from "./signed-out";

function pathOfId(id: string): string | undefined {
  const [prefix] = id.split("_");
  if (prefix === "req") return portalPage(`requests/${id}`);
  if (prefix === "job") return portalPage(`jobs/${id}`);
  if (prefix === "key") return portalPage("requests", { api_key: id });
  if (prefix === "op") return portalPage("requests", { operation: id });
  return prefix === "whk" ? portalPage("webhooks", { endpoint: id }) : undefined;
}

/** Shows a page to a customer who is signed in, and tells anyone else how to be. */
export function Shell({ children }: { children: ReactNode }) {
  const { data: session, error, refetch } = useSession();
  const visit = session?.signed_in;
  // A link that is opened in another tab signs this one in as its customer too, whose pages these are not.
  const [shown, setShown] = useState(visit?.customer.id);
  const isOther = !!visit && !!shown && visit.customer.id !== shown;
  useEffect(() => {
    if (isOther) location.replace(portalPage(""));
    else if (visit) setShown(visit.customer.id);
  }, [visit, isOther]);

  if (!session || isOther) {
    return (
      <main className="pt-[25dvh]">
        <Tab page="Portal" brand={undefined} />
        {error && <Failure error={error} retry={refetch} />}
      </main>
    );
  }
  if (!visit) {
    return (
      <Notice title={shown ? "Your session has ended" : "You are signed out"}>
        <HowToSignIn title={session.title} />
      </Notice>
    );
  }
  return (
    <VisitContext value={visit}>
      <SiteContext value={{ apis: [visit.api], pathOfId, reader: "customer" }}>
        <Frame brand={session} visit={visit}>
          {children}
        </Frame>
      </SiteContext>
    </VisitContext>
  );
}
