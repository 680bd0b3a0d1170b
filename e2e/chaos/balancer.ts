import { Agent } from "undici";

/** Without a bound, retries would bury a node that has just started on a slow machine. */
const CALLS_PER_NODE = 64;

/** Like a load balancer: sends each call to the node that is listening and has the fewest, once one has room. */
export function createBalancer({ nodes, listening }) {
  const agent = new Agent({ headersTimeout: 60_000 });
  const calls = new Map(nodes.map((node) => [node, 0]));
  const waiting = [];

  function dispatch() {
    while (waiting.length > 0) {
      const [node] = [...listening].sort((a, b) => calls.get(a) - calls.get(b));
      if (!node || calls.get(node) >= CALLS_PER_NODE) return;
      calls.set(node, calls.get(node) + 1);
      waiting.shift()(node);
    }
  }
  // For when a node is back.
  const timer = setInterval(dispatch, 10);

  return {
    /** `prepare` gives the request, at the moment that it is to leave. */
    async send(prepare) {
      const node = await new Promise((resolve) => dispatch(waiting.push(resolve)));
      try {
        const { statusCode: status, headers, body } = await agent.request({ origin: node.url, ...prepare() });
        return { status, headers, text: await body.text() };
      } finally {
        calls.set(node, calls.get(node) - 1);
        dispatch();
      }
    },
    close() {
      clearInterval(timer);
      return agent.destroy();
    },
  };
}
