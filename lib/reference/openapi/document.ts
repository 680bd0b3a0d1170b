import { type JsonSchema, resolve } from "../../base/config/json-schema.ts";
import { CREDENTIALS } from "../../base/contracts/credentials.ts";
import { sha256 } from "../../base/util/hash.ts";
import { rebase } from "../schemas.ts";
import type { Endpoint, Reference } from "../types.ts";
import { code } from "../words.ts";
import { responseHeaders } from "./headers.ts";
import { descriptionOf } from "./markdown.ts";
import { type Placed, place } from "./paths.ts";
import { Schemas } from "./schemas.ts";

/** The API as an OpenAPI 3.1 document. */
export function toOpenApi(reference: Reference): Record<string, unknown> {
  const { contract, cookie, endpoints } = reference;
  const components = new Components(reference);
  const paths: Record<string, Record<string, object>> = {};
  for (const placed of place(endpoints)) {
    const method = placed.endpoint.method.toLowerCase();
    paths[placed.template] = { ...paths[placed.template], [method]: operation(reference, components, placed) };
  }
  const securitySchemes = {
    ...Object.fromEntries(contract.credentials.map((place) => [place, CREDENTIALS[place].scheme])),
    ...(cookie && { session: { type: "apiKey", in: "cookie", name: cookie } }),
  };
  const { responses, headers } = components;
  const schemas = components.schemas.byName;
  // A config has no version of its own, so this one changes whenever the routes or their schemas do.
  const version = sha256(JSON.stringify([paths, schemas])).slice(0, 12);
  return {
    openapi: "3.1.0",
    info: { title: reference.title, version, description: descriptionOf(reference) },
    servers: [{ url: reference.baseUrl }],
    security: Object.keys(securitySchemes).map((name) => ({ [name]: [] })),
    tags: [...new Set(endpoints.map(({ group }) => group))].map((name) => ({ name })),
    paths,
    components: { securitySchemes, schemas, responses, headers: headers.components },
  };
}

function operation(reference: Reference, components: Components, { endpoint, name, parameters }: Placed) {
  const { key, body, example, query } = endpoint;
  const content = Object.entries(endpoint.content).map(([type, schema]) => [
    type,
    { schema: type === "application/json" ? components.schemas.add(`${name}Response`, schema) : rebase(schema, "#") },
  ]);
  const successes = endpoint.successes.map(({ status, description }) => {
    const headers = components.headers.ofSuccess(endpoint, status);
    return [status, { description, headers, ...(content.length > 0 && { content: Object.fromEntries(content) }) }];
  });
  const cases = reference.errors.flatMap(({ cases }) => cases).filter(({ kind }) => endpoint.errors.includes(kind));
  const own = endpoint.ownErrors ?? [];
  const statuses = [...new Set([...cases, ...own].map(({ status }) => status)), "default" as const];

  const schema = body && body !== "any" ? components.schemas.add(`${name}Request`, body.schema) : {};
  return {
    operationId: name.charAt(0).toLowerCase() + name.slice(1),
    tags: [endpoint.group],
    ...(endpoint.summary && { summary: endpoint.summary }),
    description: [
      endpoint.facts.map((fact) => `${fact}.`).join(" "),
      ...own.map((error) => `- ${error.status} ${code(error.code)}: ${error.description}`),
    ].join("\n"),
    ...(endpoint.public && { security: [] }),
    parameters: [
      ...parameters,
      ...(query ? queryParameters(components, `${name}Query`, query) : []),
      ...(key === "none" ? [] : [keyParameter(reference, key)]),
    ],
    ...(body && {
      requestBody: {
        required: body !== "any" && body.required,
        content: { "application/json": { schema, example }, ...(body === "any" && { "*/*": {} }) },
      },
    }),
    responses: Object.fromEntries([...successes, ...statuses.map((at) => [at, components.error(at, endpoint)])]),
  };
}

function queryParameters(components: Components, name: string, query: JsonSchema) {
  // Only a schema whose parts refer to each other needs a place of its own.
  const placed = JSON.stringify(query).includes('"$ref"') && components.schemas.add(name, query);
  const root = { components: { schemas: components.schemas.byName } };
  const { properties = {}, required = [] } = placed ? resolve(placed, root) : query;
  return Object.entries(properties).map(([parameter, schema]) => ({
    name: parameter,
    in: "query",
    required: required.includes(parameter),
    description: schema.description,
    schema,
  }));
}

const keyParameter = ({ contract }: Reference, key: Endpoint["key"]) => ({
  name: "Idempotency-Key",
  in: "header",
  required: key === "required",
  description: "New for each operation, and the same for each retry of it.",
  schema: { type: "string", minLength: 1, maxLength: contract.key.maxLength },
});

/** Keeps what operations share, and hands out references to it. */
class Components {
  readonly schemas = new Schemas();
  readonly responses: Record<string, object> = {};
  readonly headers: ReturnType<typeof responseHeaders>;
  readonly #reference: Reference;

  constructor(reference: Reference) {
    this.#reference = reference;
    this.headers = responseHeaders(reference);
  }

  error(status: number | "default", { forwarded }: Endpoint): { $ref: string } {
    const name = `Error${status === "default" ? "" : status}${forwarded ? "OrUpstream" : ""}`;
    this.responses[name] ??= this.#errorResponse(status, forwarded);
    return { $ref: `#/components/responses/${name}` };
  }

  #errorResponse(status: number | "default", forwarded: boolean): object {
    const { errors, envelope, contract } = this.#reference;
    const cases = errors.flatMap((entry) =>
      entry.cases.filter((it) => it.status === status).map((it) => ({ ...entry, ...it })),
    );
    const lines = cases.map((it) => `- ${code(it.code)}: ${it.description}`);
    if (lines.length === 0) lines.push(status === "default" ? "Any other error." : "One of the route's own errors.");
    if (forwarded)
      lines.push("\nWithout an `Oncegate-Error` header, it is the service's own answer, in its own format.");

    const own = this.schemas.add("Error", envelope);
    const examples = Object.fromEntries(cases.map((it) => [it.kind, { summary: it.title, value: it.example }]));
    return {
      description: lines.join("\n"),
      headers: this.headers.ofError(status),
      content: {
        [contract.headers.errorType]: { schema: forwarded ? { anyOf: [own, {}] } : own, examples },
        ...(forwarded && { "*/*": {} }),
      },
    };
  }
}
