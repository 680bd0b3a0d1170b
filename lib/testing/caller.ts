/**
 * `call("POST /v1/orders", { key, body, headers })` against a base URL. An object as the body goes as JSON. The answer
 * has been read: `{ status, headers, bytes, text, json }`. `call.raw` gives the Response unread.
 */
export function caller(send, base, defaults = {}) {
  function raw(line, { key, body, headers, ...init } = {}) {
    const [method, path] = line.split(" ");
    const json = Array.isArray(body) || body?.constructor === Object;
    const all = { ...defaults, ...(json && { "content-type": "application/json" }) };
    if (key !== undefined) all["idempotency-key"] = key;
    const options = { method, headers: { ...all, ...headers }, body: json ? JSON.stringify(body) : body };
    return send(new Request(base + path, { redirect: "manual", ...options, ...init }));
  }
  async function call(line, options) {
    const response = await raw(line, options);
    const bytes = Buffer.from(await response.arrayBuffer());
    const text = bytes.toString();
    const json = text && /[/+]json\b/.test(response.headers.get("content-type")) ? JSON.parse(text) : undefined;
    return { status: response.status, headers: Object.fromEntries(response.headers), bytes, text, json };
  }
  return Object.assign(call, { raw });
}
