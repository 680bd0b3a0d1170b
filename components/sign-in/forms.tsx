"use client";

import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { callOps, useSession } from "@/components/ops";
import { ButtonLink, Callout, Field, Form, Input, Loaded, Loading, pagePath } from "@/components/ui";
import { destination } from "./destination";

/** The token is in the fragment, which no server or log is sent. */
const tokenInUrl = () => location.hash.slice(1);
const enter = () => location.replace(destination(location));

const Panel = ({ title, children }: { title: string; children: ReactNode }) => (
  <>
    <h1 className="font-semibold text-lg tracking-tight">{title}</h1>
    {children}
  </>
);

const Email = () => (
  <Field label="Email">
    <Input name="email" type="email" autoComplete="username" required autoFocus />
  </Field>
);

const ToSignIn = () => <ButtonLink href={pagePath("sign-in")}>Go to sign in</ButtonLink>;

const NoAccountYet = () => (
  <Callout title="There is no account yet">
    Open the set-up link that Oncegate printed when it started, or run <code>oncegate users create</code>.
  </Callout>
);

export function SignIn() {
  const { data: session } = useSession();
  useEffect(() => {
    if (session?.actor) enter();
  }, [session]);
  return (
    <Panel title="Sign in">
      {session?.setup_needed && <NoAccountYet />}
      <Form action="Sign in" onSubmit={(values) => callOps("POST /session", values).then(enter)}>
        <Email />
        <Field label="Password">
          <Input name="password" type="password" autoComplete="current-password" required />
        </Field>
      </Form>
    </Panel>
  );
}

export function Setup() {
  const create = (values: object) => callOps("POST /setup", { ...values, token: tokenInUrl() }).then(enter);
  return (
    <Panel title="Create the first account">
      <Loaded query={useSession()}>
        {({ setup_needed }) => {
          if (!setup_needed) {
            return (
              <>
                <Callout>The first account has been created, so this link is no longer needed.</Callout>
                <ToSignIn />
              </>
            );
          }
          if (!tokenInUrl()) return <NoAccountYet />;
          return (
            <Form action="Create account" onSubmit={create}>
              <p className="text-muted">You will be an admin, and can add your team.</p>
              <Email />
              <Field label="Password" hint="At least 8 characters.">
                <Input name="password" type="password" autoComplete="new-password" required />
              </Field>
            </Form>
          );
        }}
      </Loaded>
    </Panel>
  );
}

export function SignInByLink() {
  // As a query it is sent once, however often the component is mounted.
  const { data, error } = useQuery({
    queryKey: ["link"],
    queryFn: () => callOps("POST /session/link", { token: tokenInUrl() }),
    staleTime: "static",
  });
  useEffect(() => {
    // Only the demo prints such a link, and it has weeks of history to show.
    if (data) location.replace(pagePath("", { since: "30d" }));
  }, [data]);
  return (
    <Panel title={error ? "This link does not work" : "Signing in"}>
      {error ? <Callout tone="bad">{error.message}</Callout> : <Loading />}
      {error && <ToSignIn />}
    </Panel>
  );
}
