/** A refusal or failure with a stable `code`. `status` is its HTTP status, or 0 when no server answered. */
export class HookladderError extends Error {
  override readonly name = "HookladderError";

  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    /** Dotted field paths, each with what is wrong with it. */
    readonly fields?: Record<string, string>,
  ) {
    super(message);
  }
}

export function invalidField(field: string, cause: string, code = "validation_failed"): HookladderError {
  return new HookladderError(422, code, `${field}: ${cause}`, { [field]: cause });
}

export const badInput = (message: string, code = "bad_input") => new HookladderError(422, code, message);
export const notFound = (message: string) => new HookladderError(404, "not_found", message);
export const conflict = (code: string, message: string) => new HookladderError(409, code, message);
export const cannotRun = (code: string, message: string) => new HookladderError(503, code, message);

export const interruption = () => cannotRun("interrupted", "The run was interrupted.");

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `code` that Node, SQLite and undici put on their errors. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Object && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
