// `node test/promises/record.js NAME [FOLDER]` records a built release. A record is never rewritten.
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { readSurface } from "./surface.js";

const [name, folder = "."] = process.argv.slice(2);
const surface = JSON.stringify(await readSurface(resolve(folder)));
writeFileSync(new URL(`released/${name}.json`, import.meta.url), `${surface}\n`, { flag: "wx" });
