// Text with placeholders, such as "t={timestamp}" or "{field:data.amount}".

export interface Placeholder {
  name: string;
  /** What follows the colon. */
  argument: string | undefined;
}

export type Template = readonly (string | Placeholder)[];

/** Wider than the real names, so that a misspelt one is refused and not sent as text. Other braces stay text. */
const PLACEHOLDER = /\{ *([A-Za-z_][\w. -]*?) *(?:: *([^{}"]*?) *)?\}/g;

export function parseTemplate(text: string): Template {
  const parts: (string | Placeholder)[] = [];
  let end = 0;
  for (const { 0: whole, 1: name = "", 2: argument, index } of text.matchAll(PLACEHOLDER)) {
    parts.push(text.slice(end, index), { name, argument });
    end = index + whole.length;
  }
  return [...parts, text.slice(end)].filter((part) => part !== "");
}

export const placeholdersOf = (template: Template) => template.filter((part) => typeof part !== "string");

export const uses = (template: Template, ...names: string[]) =>
  placeholdersOf(template).some(({ name }) => names.includes(name));

/** The name of the one placeholder that is all of the template. */
export const soleName = ([first, second]: Template) => (typeof first === "object" && !second ? first.name : undefined);

/** In one pass, so a value that looks like a placeholder stays as it is. */
export function fill(template: Template, textOf: (placeholder: Placeholder) => string): string {
  let text = "";
  for (const part of template) text += typeof part === "string" ? part : textOf(part);
  return text;
}

/** The reverse of `fill`: each placeholder's text, or undefined when the text isn't of this form. */
export function unfill(template: Template, text: string): Record<string, string> | undefined {
  const source = template.map((part) => (typeof part === "string" ? part.replace(/\W/g, "\\$&") : "(.*?)")).join("");
  const found = new RegExp(`^${source}$`, "s").exec(text);
  return found
    ? Object.fromEntries(placeholdersOf(template).map(({ name }, index) => [name, found[index + 1] ?? ""]))
    : undefined;
}
