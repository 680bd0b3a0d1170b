// @fastify/reply-from alone: it keeps nothing and checks nothing, and takes bodies as large as Oncegate does.
import replyFrom from "@fastify/reply-from";
import Fastify from "fastify";

const app = Fastify({ bodyLimit: 10 * 2 ** 20 });
await app.register(replyFrom, { base: process.env.UPSTREAM_URL, disableRequestLogging: true });
app.all("/*", (_request, reply) => reply.from());
await app.listen({ host: "127.0.0.1", port: Number(process.argv[2]), backlog: 8192 });
console.log("Ready");
