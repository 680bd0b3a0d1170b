import { ERRORS, type ErrorCode, type ErrorVariant, nearestCode } from "./errors.ts";

const MAX_QUOTED_CHARS = 4000;

export interface FieldError {
  field: string;
  message: string;
}

export interface ProblemOptions {
  detail?: Record<string, unknown>;
  fields?: FieldError[];
  retryAfterSeconds?: number;
  variant?: ErrorVariant;
  /** What this node could not reach. A caller's own requests never cause that, so the node's health goes by it. */
  outage?: "store" | "counters";
  /** A handler's own status and code, which no contract changes. */
  own?: { status: number; code: string };
}

/** An error for the caller, in no contract's words yet. Its message is safe to send. */
export class Problem extends Error {
  readonly kind: ErrorCode;
  readonly options: ProblemOptions;

  constructor(kind: ErrorCode, message: string = ERRORS[kind].description, options: ProblemOptions = {}) {
    super(message);
    this.kind = kind;
    this.options = options;
  }

  static invalid(all: FieldError[]): Problem {
    // Both may quote the body, at any length.
    const fields = all.slice(0, 100).map(({ field, message }) => ({
      field: field.slice(0, MAX_QUOTED_CHARS),
      message: message.slice(0, MAX_QUOTED_CHARS),
    }));
    const shown = fields.slice(0, 3).map(({ field, message }) => `${field}: ${message}`);
    if (all.length > shown.length) shown.push(`and ${all.length - shown.length} more`);
    return new Problem("validation_error", shown.join("; "), { fields });
  }

  static own(status: number, code: string, message: string, detail?: Record<string, unknown>): Problem {
    return new Problem(nearestCode(status, code), message, { own: { status, code }, detail });
  }
}
