import { randomBytes } from "node:crypto";
import { text as readText } from "node:stream/consumers";
import type { Command } from "commander";
import { ROLES } from "../../../db/vocabulary.ts";
import { systemClock as clock } from "../../base/util/time.ts";
import { newUser, userInput } from "../../ops/auth/users.ts";
import { Directory } from "../../runtime/directory.ts";
import { resolveOptions } from "../../runtime/options.ts";
import { describeLocation, locate } from "../../store/location.ts";
import { openLocated } from "../start.ts";
import { type StoreFlags, withStoreFlags } from "./flags.ts";
import { checkFlags, commitAs, explainRefusal } from "./operate.ts";

type Flags = StoreFlags & { email: string; role: string; passwordStdin?: boolean };

export function addUsers(program: Command): void {
  withStoreFlags(program.command("users").description("manage dashboard accounts").command("create"))
    .description("create a dashboard account, also while a server runs; it prints a random password")
    .requiredOption("--email <address>", "what the user signs in with")
    .option("--role <role>", ROLES.join(", "), "admin")
    // As an argument, a password would stay in the shell's history and show in the list of processes.
    .option("--password-stdin", "read the password from standard input instead")
    .action(async ({ email, role, passwordStdin, data }: Flags) => {
      const password = passwordStdin
        ? (await readText(process.stdin)).replace(/\r?\n$/, "")
        : randomBytes(15).toString("base64url");
      const user = await newUser(checkFlags(userInput, { email, role, password }), clock.now());

      // The store need not exist yet: a first account may well be made before the first start.
      const location = locate(resolveOptions({ data, singleNode: true }));
      const store = await openLocated(location);
      const commit = commitAs({ store, clock, directory: new Directory(store, clock) }, "user.create");
      await commit("createUser", { user }).catch(explainRefusal).finally(store.close);
      console.error(`Created the ${user.role} ${user.email}, in ${describeLocation(location)}.`);
      if (passwordStdin) return;
      console.error("The password is shown only this once:");
      console.log(password);
    });
}
