import { SaxesParser } from "saxes";
import { inProject, startListening } from "./processes.js";

export const ask = (method, url) => `"${process.execPath}" "${inProject("test/support/ask.js")}" ${method} ${url}`;

export const insightFlags = (url, counts = "effects") => [
  "--new-order",
  `POST ${url}/orders`,
  "--probe",
  `GET ${url}/${counts}?external_id=\${HOOKLADDER_EXTERNAL_ID}`,
  "--settle",
  "0s",
  "--effect-timeout",
  "1s",
];

export const startTestShop = (fault = "none") => startListening([inProject("test/support/serve-test-shop.js"), fault]);

/** Every element of a document, by a strict parser that throws on what isn't well-formed. */
export function xmlElements(xml) {
  const elements = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => elements.push({ element: name, ...attributes }));
  parser.write(xml).close();
  return elements;
}
