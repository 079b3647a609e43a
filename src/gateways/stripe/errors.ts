import { HookladderError } from "../../shared/errors.ts";
import { excerpt } from "../../shared/text.ts";
import type { Decline } from "./cards.ts";

/** An id in the path is a 404, and one in a parameter a 400. */
export const noSuch = (kind: string, id: string, param?: string, hint = "") =>
  new HookladderError(param ? 400 : 404, "resource_missing", `No such ${kind}: '${excerpt(id)}'${hint}`, {
    [param ?? "id"]: `No such ${kind}.`,
  });

/** A call that is well formed, and that the state of things doesn't allow. */
export const notAllowed = (message: string) => new HookladderError(409, "not_allowed", message);

export const cardError = ({ code, decline_code, message }: Decline) =>
  new HookladderError(402, code, message, { card: message, decline_code });

export const UNKNOWN_CARD: Decline = {
  code: "card_declined",
  decline_code: "test_mode_live_card",
  message: "That is none of the test cards that are simulated. Use 4242 4242 4242 4242.",
};

const CODES: Record<string, string | undefined> = {
  validation_failed: undefined,
  unauthorized: undefined,
  not_paid: undefined,
  not_allowed: undefined,
  fully_refunded: "charge_already_refunded",
  not_found: "resource_missing",
};

export function errorOf({ status, code, message, fields = {} }: HookladderError): [number, object] {
  if (fields.decline_code)
    return [status, { error: { code, decline_code: fields.decline_code, message, type: "card_error" } }];
  const type =
    code === "idempotency_conflict" ? "idempotency_error" : status >= 500 ? "api_error" : "invalid_request_error";
  const [path, cause] = Object.entries(fields)[0] ?? [];
  const error = {
    code: cause?.startsWith("is required") ? "parameter_missing" : code in CODES ? CODES[code] : code,
    message,
    param: path?.replace(/\.([^.]+)/g, "[$1]"),
    type,
  };
  return [code !== "staged_fault" && (status === 409 || status === 422) ? 400 : status, { error }];
}
