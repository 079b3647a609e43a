export interface JunitCase {
  name: string;
  verdict: "pass" | "fail" | "skip" | "error";
  seconds?: number;
  message?: string;
  detail?: string;
  file?: string;
  line?: number;
}

export interface JunitSuite {
  name: string;
  cases: JunitCase[];
}

/** JUnit has no warnings. One is a skipped case, since GitLab drops whatever a passing case says. */
export const JUNIT_VERDICTS = {
  pass: "pass",
  warn: "skip",
  fail: "fail",
  skip: "skip",
  "n/a": "skip",
  error: "error",
} as const;

export function uncheckedSuites(unchecked: string[], fails: boolean): JunitSuite[] {
  const cases = unchecked.map((name): JunitCase => ({ name, verdict: fails ? "fail" : "skip", message: name }));
  return cases.length > 0 ? [{ name: "Not checked", cases }] : [];
}

export const unfinishedSuite = (message: string): JunitSuite => ({
  name: "hookladder",
  cases: [{ name: "runs to its end", verdict: "error", message }],
});
