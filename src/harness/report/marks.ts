import chalk from "chalk";

export const MARKS = {
  pass: chalk.green("pass "),
  fail: chalk.red("FAIL "),
  warn: chalk.yellow("warn "),
  skip: chalk.yellow("skip "),
  "n/a": chalk.dim("n/a  "),
  error: chalk.red("ERROR"),
};

export const notApplicable = (counts: { "n/a": number }) => (counts["n/a"] > 0 ? `, ${counts["n/a"]} n/a` : "");

export const outputLines = (output: string[]) =>
  output.length > 0 ? ["The application's last output:", ...output.map((line) => `  ${line}`)] : [];
