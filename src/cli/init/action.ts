import { initProject } from "../../harness/init/init.ts";
import { print } from "../output/print.ts";

export async function init(flags: { gateway?: string; json?: boolean }): Promise<void> {
  const result = await initProject(".", flags.gateway);
  print(flags, result, () => [
    `Wrote ${result.file} for ${result.stack ? `a ${result.stack} project` : "a project of an unknown kind"} that uses ${result.gateway}.`,
    "",
    "Left to fill in:",
    ...result.todo.map((line) => `  ${line}`),
    "",
    "Then run: hookladder test",
  ]);
}
