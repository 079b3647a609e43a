// What a browser would send for one of a page's forms.

import { load } from "cheerio/slim";
import { parseDocument } from "htmlparser2";
import { excerpt } from "../../../shared/text.ts";

export interface Submission {
  method: string;
  url: string;
  fields: [name: string, value: string][];
  isMultipart: boolean;
}

const BUTTONS = "button:not([type=button i], [type=reset i]), input[type=submit i], input[type=image i]";
const CONTROLS = "input, select, textarea, button";
const SHOWN_FORMS = 10;

export const csrfTokenIn = (html: string) => load(html)("meta[name=csrf-token]").attr("content");

/** `label` is a button's text, value, name or id. Gives the reason in words when there is nothing to send. */
export function submissionOf(html: string, pageUrl: string, label: string | undefined): Submission | string {
  // Cheerio's own, older parser leaves the entities in a textarea as they are.
  const $ = load(parseDocument(html));
  $("template, noscript").remove();
  const placedElsewhere = $(CONTROLS).filter("[form]").toArray();
  const forms = $("form")
    .toArray()
    .map((form) => {
      const own = [
        ...$(form).find(CONTROLS).not("[form]"),
        ...placedElsewhere.filter(({ attribs }) => attribs.form === form.attribs.id),
      ];
      const buttons = own
        .filter((control) => $(control).is(BUTTONS))
        .map(({ attribs }, index, all) => {
          const names = [
            $(all[index]).text(),
            attribs.value,
            attribs["aria-label"],
            attribs.alt,
            attribs.name,
            attribs.id,
          ];
          return { attribs, names: names.flatMap((name) => excerpt(name ?? "") || []) };
        });
      return { attribs: form.attribs, own, buttons };
    });
  if (forms.length === 0) return "has no form";

  const wanted = label?.replace(/\s+/g, " ").toLowerCase() ?? "";
  const buttons = forms.flatMap((form) => form.buttons.map((button) => ({ form, button })));
  const named = (isIt: (name: string) => boolean) =>
    buttons.find(({ button }) => button.names.some((name) => isIt(name.toLowerCase())));
  const [first] = forms;
  const chosen = label
    ? (named((name) => name === wanted) ?? named((name) => name.includes(wanted)))
    : first && forms.length === 1 && { form: first, button: first.buttons[0] };
  if (!chosen) {
    const listed = forms.slice(0, SHOWN_FORMS).map(({ attribs: { method = "get", action }, buttons }) => {
      const labels = buttons.map(({ names }) => `"${names[0] ?? ""}"`).join(", ");
      return `\n  ${excerpt(`${method.toUpperCase()} ${action || "(this page)"}`)}: ${labels || "no button"}`;
    });
    const cause = label
      ? `has no button "${label}". Its forms are`
      : `has ${forms.length} forms. Choose one with \`button\``;
    return `${cause}:${listed.join("")}`;
  }

  const { form, button } = chosen;
  const setting = (name: string) => (button?.attribs[`form${name}`] ?? form.attribs[name] ?? "").trim();
  const url = URL.parse(setting("action") || pageUrl, URL.parse($("base[href]").attr("href") ?? "", pageUrl)?.href);
  if (!url?.protocol.startsWith("http"))
    return `has a form that only a script can send: its action is "${excerpt(setting("action"))}"`;
  // Cheerio sends the texts of a multiple choice.
  for (const option of $("select[multiple] option[value]")) $(option).text(option.attribs.value ?? "");
  const fields = $(form.own)
    .not("fieldset[disabled] *")
    .serializeArray()
    .map(({ name, value }): [string, string] => [name, value]);
  if (button?.attribs.name) fields.push([button.attribs.name, button.attribs.value ?? ""]);
  return {
    method: setting("method").toUpperCase() === "POST" ? "POST" : "GET",
    url: url.href,
    fields,
    isMultipart: setting("enctype").toLowerCase() === "multipart/form-data",
  };
}
