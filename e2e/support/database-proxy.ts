import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A simple query, as PostgreSQL's protocol frames it. */
const COMMIT = Buffer.from("Q\0\0\0\x0bcommit\0", "latin1");

/** The network between nodes and a PostgreSQL on loopback. `url` names the same database, through it. */
export async function startDatabaseProxy(databaseUrl) {
  const target = new URL(databaseUrl);
  const sockets = new Set();
  let trap;

  const server = createServer({ noDelay: true }, (node) => {
    const database = connect({ host: "127.0.0.1", port: Number(target.port), noDelay: true });
    let caught;
    for (const [socket, other] of [
      [node, database],
      [database, node],
    ]) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => sockets.delete(socket) && other.end());
    }
    database.on("data", (chunk) => node.write(chunk));
    node.on("data", (chunk) => {
      if (trap && chunk.includes(trap.text)) [caught, trap] = [trap, undefined];
      if (!caught || !chunk.includes(COMMIT)) return database.write(chunk);
      // The transaction's writes travel with its commit.
      database.write(chunk.subarray(0, chunk.indexOf(COMMIT)));
      caught.spring(node, database);
      caught = undefined;
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = new URL(target);
  url.port = server.address().port;

  const atCommit = (text, act) =>
    new Promise((resolve) => {
      trap = { text, spring: (node, database) => act(node, database, resolve) };
    });

  return {
    url: url.href,

    /** The next transaction that sends `text` commits, and its node's connection breaks before it hears so. */
    loseAcknowledgement: (text) =>
      atCommit(text, (node, database, done) => {
        database.removeAllListeners("data").on("data", (chunk) => {
          if (/COMMIT|ROLLBACK/.test(chunk)) done(void node.destroy());
        });
        database.write(COMMIT);
      }),

    /** The commit of the next transaction that sends `text` never arrives, so that it keeps its locks. */
    withholdCommit: (text) => atCommit(text, (_node, _database, done) => done()),

    close() {
      for (const socket of sockets) socket.destroy();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
