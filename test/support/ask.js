// A stand-in for curl: `ask.js METHOD URL` prints the answer, asking about the order in the environment.
import { request } from "node:http";

const [method, address] = process.argv.slice(2);
const url = new URL(address);
url.searchParams.set("external_id", process.env.HOOKLADDER_EXTERNAL_ID ?? "");
request(url, { method }, (response) => response.pipe(process.stdout)).end();
