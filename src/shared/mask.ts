export const MASK = "***";

/** Shorter ones would match ordinary words. */
const SHORTEST_MASKED_SECRET = 8;

export const maskSecret = (text: string, secret: string) =>
  secret.length < SHORTEST_MASKED_SECRET ? text : text.replaceAll(secret, MASK);

/** Stands for the body in the signed text that the log keeps, so that a body isn't stored again with every attempt. */
export const BODY_MARK = "\ufffc";
