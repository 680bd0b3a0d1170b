// Code made for one shape of object reads and builds it faster than a loop over its names.

/** Callers choose some names, those of headers for one. Only names like these ever become code. */
const PLAIN_NAME = /^[a-z][\w-]{0,63}$/i;
const MAX_NAMES = 32;
const MAX_SHAPES = 256;

export class Shape {
  /** The names, with commas between. */
  readonly id: string;
  readonly names: string[];
  /** Hands an object's values to `put`, in order. */
  readonly spill: (object: object, put: (value: unknown) => void) => void;
  readonly build: (next: () => unknown) => object;

  constructor(names: string[]) {
    this.id = names.join();
    this.names = names;
    this.spill = new Function("object", "put", `${names.map((name) => `put(object["${name}"])`)}`) as Shape["spill"];
    this.build = new Function("next", `return { ${names.map((name) => `"${name}": next()`)} }`) as Shape["build"];
  }
}

const byId = new Map<string, Shape>();
const byFirstName = new Map<string | undefined, Shape[]>();

function learn(names: string[]): Shape | undefined {
  if (names.length > MAX_NAMES || !names.every((name) => PLAIN_NAME.test(name))) return undefined;
  if (byId.size === MAX_SHAPES) for (const known of [byId, byFirstName]) known.clear();
  const shape = new Shape(names);
  byId.set(shape.id, shape);
  byFirstName.set(names[0], [...(byFirstName.get(names[0]) ?? []), shape]);
  return shape;
}

/** Undefined for an instance of a class, and for names that are too many or not plain. */
export function shapeOf(object: object): Shape | undefined {
  if (Object.getPrototypeOf(object) !== Object.prototype) return undefined;
  const names = Object.keys(object);
  const isSame = (shape: Shape) =>
    shape.names.length === names.length && shape.names.every((name, i) => name === names[i]);
  return byFirstName.get(names[0])?.find(isSame) ?? learn(names);
}

/** For an `id` from another thread. */
export const shapeById = (id: string) => byId.get(id) ?? learn(id ? id.split(",") : []);
