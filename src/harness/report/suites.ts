export interface JunitCase {
  name: string;
  verdict: "pass" | "fail" | "skip" | "error";
  message?: string;
  detail?: string;
  file?: string;
  line?: number;
}

export interface JunitSuite {
  name: string;
  seconds?: number;
  cases: JunitCase[];
}

export function uncheckedSuites(unchecked: string[], fails: boolean): JunitSuite[] {
  const cases = unchecked.map((name): JunitCase => ({ name, verdict: fails ? "fail" : "skip", message: name }));
  return cases.length > 0 ? [{ name: "Not checked", cases }] : [];
}

/** JUnit has no warnings, so one passes with its text as output. */
export const JUNIT_VERDICTS = {
  pass: "pass",
  warn: "pass",
  fail: "fail",
  skip: "skip",
  "n/a": "skip",
  error: "error",
} as const;
