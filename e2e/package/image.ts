import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { join, matchesGlob, relative, resolve } from "node:path";
import { ROOT } from "../support/server.ts";
import { run } from "./project.ts";

export const read = (file) => readFileSync(join(ROOT, file), "utf8");
const linesOf = (file) => read(file).match(/^[^#\n].*/gm);

/**
 * Carries out the Dockerfile without Docker, with a folder under `folder` as each stage's root, and gives what the last
 * stage would run. It throws at an instruction that it does not know, so that none goes unproved.
 */
export async function buildImage(folder) {
  const ignored = linesOf(".dockerignore");
  const isSent = (path) => !ignored.some((pattern) => matchesGlob(relative(ROOT, path), pattern));
  let image;

  const instructions = {
    FROM(text) {
      image = { root: join(folder, / AS (\w+)/.exec(text)?.[1] ?? "image"), env: {} };
    },
    WORKDIR(path) {
      image.cwd = join(image.root, path);
      mkdirSync(image.cwd, { recursive: true });
    },
    COPY(text) {
      const [source, target] = text.split(" ").filter((word) => !word.startsWith("--"));
      const stage = /--from=(\w+)/.exec(text)?.[1];
      const options = { recursive: true, verbatimSymlinks: true, ...(!stage && { filter: isSent }) };
      cpSync(join(stage ? join(folder, stage) : ROOT, source), resolve(image.cwd, target), options);
    },
    RUN: (command) => run(image.cwd, "sh", "-c", command),
    // The base image has this user, and this machine may not.
    USER() {},
    ENV: (text) => Object.assign(image.env, Object.fromEntries([text.split("=")])),
    HEALTHCHECK: (text) => Object.assign(image, { healthCheck: text.replace(/^CMD /, "") }),
    ENTRYPOINT: (text) => Object.assign(image, { entryPoint: JSON.parse(text) }),
  };
  for (const line of linesOf("Dockerfile")) {
    const [, name, text] = /^(\w+) (.*)/.exec(line);
    await instructions[name](text);
  }
  return image;
}
