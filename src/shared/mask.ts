export const MASK = "***";

/** Shorter ones would match ordinary words. */
const SHORTEST_MASKED_SECRET = 8;

/** A handler that echoes a secret may have escaped it for JSON, a form or a page. */
function spellingsOf(secret: string): string[] {
  const inJson = JSON.stringify(secret).slice(1, -1);
  const inPage = secret
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll('"', "&quot;");
  return [inJson.replaceAll("/", "\\/"), inJson, String(new URLSearchParams({ "": secret })).slice(1), inPage, secret];
}

export function maskSecret(text: string, secret: string): string {
  if (secret.length < SHORTEST_MASKED_SECRET) return text;
  return (/^\w+$/.test(secret) ? [secret] : spellingsOf(secret)).reduce(
    (masked, each) => masked.replaceAll(each, MASK),
    text,
  );
}

/** Stands for the body in the signed text that the log keeps, so that a body isn't stored again with every attempt. */
export const BODY_MARK = "\ufffc";
