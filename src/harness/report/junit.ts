// Not xmlbuilder2, which takes "&nbsp;" in a handler's answer for an entity and leaves it unescaped.
import xmlbuilder from "xmlbuilder";
import type { JunitCase, JunitSuite } from "./suites.ts";

const ELEMENTS = { pass: "system-out", fail: "failure", skip: "skipped", error: "error" };

function totals(cases: JunitCase[]) {
  const count = (wanted: JunitCase["verdict"]) => cases.filter(({ verdict }) => verdict === wanted).length;
  return { tests: cases.length, failures: count("fail"), errors: count("error"), skipped: count("skip") };
}

export function junitXml(suites: JunitSuite[]): string {
  const root = xmlbuilder.create("testsuites", { encoding: "UTF-8", invalidCharReplacement: "\ufffd" });
  root.att({ name: "hookladder", ...totals(suites.flatMap(({ cases }) => cases)) });
  for (const { name: suiteName, seconds, cases } of suites) {
    const suite = root.ele("testsuite", { name: suiteName, ...totals(cases), time: seconds });
    for (const { name, verdict, message, detail, file, line } of cases) {
      const testcase = suite.ele("testcase", { classname: suiteName, name, file, line });
      if (message) testcase.ele(ELEMENTS[verdict], verdict === "pass" ? {} : { message }).txt(detail ?? message);
    }
  }
  return root.end({ pretty: true });
}
