import { execFileSync } from "node:child_process";

const build = () => execFileSync(process.execPath, ["scripts/build.js"], { stdio: "inherit" });

/** Tests import the source. The command line and the dashboard exist only built, so every run builds first. */
export default function setup(project) {
  build();
  project.onTestsRerun(build);
}
