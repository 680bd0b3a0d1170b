import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { expect } from "vitest";

/** Of the headers that an answer has, these are ours to document. */
const DOCUMENTED = /request-id|ratelimit|replay|should-retry|retry-after|oncegate-|original-request|credits/;
const pointer = (...steps) => steps.map((step) => encodeURIComponent(step.replaceAll("/", "~1"))).join("/");

/** Validates a document, and gives a function that checks a real answer against it. */
export async function checkedDocument(document) {
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });

  // OpenAPI's own schema does not look inside Schema Objects, so each is compiled too.
  const ajv = addFormats(new Ajv2020({ strict: false, allErrors: true, logger: false })).addSchema(document, "api");
  for (const [name, schema] of Object.entries(document.components.schemas)) {
    expect(ajv.validateSchema(schema), `${name}: ${ajv.errorsText()}`).toBe(true);
    ajv.getSchema(`api#/components/schemas/${name}`);
  }
  const ids = Object.values(document.paths).flatMap((item) => Object.values(item).map((it) => it.operationId));
  expect(ids).toEqual([...new Set(ids)]);

  const follow = (value) =>
    value.$ref
      ?.split("/")
      .slice(1)
      .reduce((at, step) => at[step], document) ?? value;

  /** `line` is the document's own name for the operation, such as `GET /leads/{id}`. */
  return function conforms(line, answer) {
    const [method, path] = [line.split(" ")[0].toLowerCase(), line.split(" ")[1]];
    const about = `${line} answered ${answer.status} ${answer.text.slice(0, 300)}`;
    const { responses } = document.paths[path][method];
    const status = [`${answer.status}`, `${answer.status}`.replace(/..$/, "XX")].find((name) => name in responses);
    if (answer.status < 400) expect(status, about).toBeDefined();
    const given = responses[status ?? "default"];
    const { headers, content } = follow(given);

    const declared = Object.entries(headers).map(([name, header]) => [name.toLowerCase(), follow(header)]);
    const sent = Object.keys(answer.headers).filter((name) => DOCUMENTED.test(name));
    expect(
      declared.map(([name]) => name),
      about,
    ).toEqual(expect.arrayContaining(sent));
    for (const [name, { required, schema }] of declared) {
      const value = answer.headers[name];
      if (!required && value === undefined) continue;
      expect(ajv.validate(schema, schema.type === "integer" ? Number(value) : value), `${about}: ${name}`).toBe(true);
    }

    if (!content) return status;
    const type = answer.headers["content-type"].split(";")[0];
    expect(content[type] ?? content["*/*"], `${about}: ${type}`).toBeDefined();
    if (!content[type]) return status;
    const place = given.$ref ?? `#/${pointer("paths", path, method, "responses", status)}`;
    const validate = ajv.getSchema(`api${place}/${pointer("content", type, "schema")}`);
    validate(answer.json ?? answer.text);
    expect(validate.errors, about).toBeNull();
    return status;
  };
}
