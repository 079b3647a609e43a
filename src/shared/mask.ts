export const MASK = "***";

/** One that is shorter may be an ordinary word, or part of one. */
export const isShort = (secret: string) => secret.length < 8;
const SHORTEST_MASKED = 3;

/** A parameter of a query whose name says that it is a credential, and its value. */
export const QUERY_SECRET =
  /([?&](?:[\w.-]{0,40}(?:secret|token|key|pass(?:word)?|auth|sig(?:nature)?)|code)=)([^&#\s"'<>]+)/gi;

export const maskQuery = (text: string) => text.replace(QUERY_SECRET, `$1${MASK}`);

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
  if (secret.length < SHORTEST_MASKED) return text;
  const maskWhole = (found: string, at: number, all: string) =>
    isShort(secret) && /\w/.test(all.charAt(at - 1) + all.charAt(at + found.length)) ? found : MASK;
  return (/^\w+$/.test(secret) ? [secret] : spellingsOf(secret)).reduce(
    (masked, each) => masked.replaceAll(each, maskWhole),
    text,
  );
}

/** Stands for the body in the signed text that the log keeps, so that a body isn't stored again with every attempt. */
export const BODY_MARK = "\ufffc";
