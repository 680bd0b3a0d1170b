// @fastify/reply-from alone: it keeps nothing and checks nothing, and pipes bodies through unread.
import replyFrom from "@fastify/reply-from";
import Fastify from "fastify";

const app = Fastify();
app.removeAllContentTypeParsers();
app.addContentTypeParser("*", (_request, body, done) => done(null, body));
await app.register(replyFrom, {
  base: process.env.UPSTREAM_URL,
  disableRequestLogging: true,
  undici: { connections: 4096 },
});
app.all("/*", (_request, reply) => reply.from());
await app.listen({ host: "127.0.0.1", port: Number(process.argv[2]), backlog: 8192 });
console.log("Ready");
