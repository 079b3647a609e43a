import chalk from "chalk";

export const MARKS = {
  pass: chalk.green("pass "),
  fail: chalk.red("FAIL "),
  warn: chalk.yellow("warn "),
  skip: chalk.yellow("skip "),
  error: chalk.red("ERROR"),
};
