import { expect, test } from "vitest";
import { showBody, showHeaders } from "./bodies.ts";

const show = (body, type) => showBody(Buffer.from(body), { "content-type": type });
const PART = '--b\r\nContent-Disposition: form-data; name="password"\r\n\r\nhunter2\r\n';

test.each([
  ["application/json", '\ufeff{"city":"Oslo","card":{"number":"hunter2"}}'],
  ["application/json", '{"city":"Oslo","next":"/a?token=hunter2"}'],
  ["application/json", '{"city":"Oslo","password":"hunter2'],
  ["application/x-www-form-urlencoded", "city=Oslo&card%5Bnumber%5D=hunter2&card[cvc]=hunter2"],
  ["application/x-www-form-urlencoded", '{"city":"Oslo","password":"hunter2"}'],
  ["multipart/form-data; boundary=b", `${PART}${PART.replace("password", "city").replace("hunter2", "Oslo")}--b--`],
  ["application/x-ndjson", '{"city":"Oslo"}\n{"token": "hunter2"}\n'],
  ["text/event-stream", 'data: {"city":"Oslo","api_key":"hunter2"}\n\n'],
  ["application/xml", '<a secret="hunter2"><city>Oslo</city><ns:Password kind="x">hunter2</ns:Password></a>'],
  ["text/plain", "city: Oslo\nAuthorization: Bearer hunter2"],
])("%s is shown without its secrets: %j", (type, body) => {
  const { text } = show(body, type);
  expect(text).toContain("Oslo");
  expect(text).not.toContain("hunter2");
});

test("a long number keeps its digits", () => {
  expect(show('{"id":9007199254740993}', "application/json").text).toBe('{\n  "id": 9007199254740993\n}');
});

test("a large body is cut after it is masked, and bytes are not shown", () => {
  const large = show(JSON.stringify({ token: "hunter2", text: "x".repeat(1e6) }), "application/json");
  expect(large).toMatchObject({ truncated: true, bytes: 1_000_029, text: expect.not.stringContaining("hunter2") });
  expect(large.text).toHaveLength(65_536);
  expect(show([0xff, 0xfe], "image/png")).toEqual({ kind: "binary", text: "", bytes: 2, truncated: false });
  expect(show("", "text/plain")).toBeNull();
});

test("headers are masked by name, and in the query of a URL", () => {
  const shown = showHeaders({ "x-auth-token": "hunter2", location: "/a?sig=hunter2", vary: ["a", "b"] });
  expect(shown).toEqual({ "x-auth-token": "••••••", location: "/a?sig=••••••", vary: "a, b" });
});
