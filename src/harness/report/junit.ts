// Not xmlbuilder2, which takes "&nbsp;" in a handler's answer for an entity and leaves it unescaped.
import xmlbuilder from "xmlbuilder";
import type { JunitCase, JunitSuite } from "./suites.ts";

const ELEMENTS = { pass: "system-out", fail: "failure", skip: "skipped", error: "error" };

function totals(cases: JunitCase[]) {
  const count = (wanted: JunitCase["verdict"]) => cases.filter(({ verdict }) => verdict === wanted).length;
  const time = cases.reduce((sum, { seconds = 0 }) => sum + seconds, 0).toFixed(3);
  return { tests: cases.length, failures: count("fail"), errors: count("error"), skipped: count("skip"), time };
}

/** Numbers a name that comes again, since a CI server keeps only one case of each. */
function uniqueNames(): (name: string) => string {
  const counts = new Map<string, number>();
  return (name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name} (${count})`;
  };
}

export function junitXml(suites: JunitSuite[]): string {
  const root = xmlbuilder.create("testsuites", { encoding: "UTF-8", invalidCharReplacement: "\ufffd" });
  root.att({ name: "hookladder", ...totals(suites.flatMap(({ cases }) => cases)) });
  const suiteNames = uniqueNames();
  for (const { name: given, cases } of suites) {
    const suite = root.ele("testsuite", { name: given, ...totals(cases) });
    // Jenkins takes what stands before a dot for a package.
    const classname = suiteNames(given.replaceAll(".", "_"));
    const caseNames = uniqueNames();
    for (const { name, verdict, seconds = 0, message, detail, file, line } of cases) {
      const testcase = suite.ele("testcase", {
        classname,
        name: caseNames(name),
        time: seconds.toFixed(3),
        file,
        line,
      });
      if (message) testcase.ele(ELEMENTS[verdict], verdict === "pass" ? {} : { message }).txt(detail ?? message);
    }
  }
  return root.end({ pretty: true });
}
