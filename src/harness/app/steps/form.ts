// What a browser would send for one of a page's forms.

import { type CheerioAPI, load } from "cheerio/slim";
import { DomUtils, parseDocument } from "htmlparser2";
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

type Control = ReturnType<ReturnType<CheerioAPI["root"]>["find"]>;

/** Cheerio's own `serializeArray` differs from browsers for lists with groups, disabled options or several choices. */
function valuesOf(control: Control): string[] {
  const { type = "", value, checked, multiple } = control.attr() ?? {};
  if (control.is("textarea"))
    return [
      control
        .text()
        .replace(/^\r?\n/, "")
        .replace(/\r?\n/g, "\r\n"),
    ];
  if (control.is("select")) {
    const isEnabled = ":not([disabled], optgroup[disabled] *)";
    const [options, selected] = [control.find("option"), control.find("option[selected]")];
    const chosen =
      multiple !== undefined ? selected : selected.length > 0 ? selected.last() : options.filter(isEnabled).first();
    return chosen
      .filter(isEnabled)
      .toArray()
      .map((option) => option.attribs.value ?? excerpt(DomUtils.textContent(option), Infinity));
  }
  if (control.is("button") || /^(?:submit|image|button|reset|file)$/i.test(type)) return [];
  if (/^(?:checkbox|radio)$/i.test(type)) return checked === undefined ? [] : [value ?? "on"];
  return [value ?? ""];
}

export const csrfTokenIn = (html: string) => load(html)("meta[name=csrf-token]").attr("content");

/** `label` is a button's text, value, name or id, or a form's id, name or action. Gives the reason in words when there is nothing to send. */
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
  const whole = forms.find(({ attribs: { id, name, action } }) =>
    label ? [id, name, action].includes(label) : forms.length === 1,
  );
  const chosen =
    (label && named((name) => name === wanted)) ||
    (whole && { form: whole, button: whole.buttons[0] }) ||
    (label && named((name) => name.includes(wanted)));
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
  const fields = form.own.flatMap((control) => {
    const { name } = control.attribs;
    const isSent = name && !$(control).is("[disabled], fieldset[disabled] *");
    return isSent ? valuesOf($(control)).map((value): [string, string] => [name, value]) : [];
  });
  const { name, type, value = "" } = button?.attribs ?? {};
  if (type?.toLowerCase() === "image") fields.push([name ? `${name}.x` : "x", "0"], [name ? `${name}.y` : "y", "0"]);
  else if (name) fields.push([name, value]);
  return {
    method: setting("method").toUpperCase() === "POST" ? "POST" : "GET",
    url: url.href,
    fields,
    isMultipart: setting("enctype").toLowerCase() === "multipart/form-data",
  };
}
