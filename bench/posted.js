import { Pool } from "undici";
import { medians, perSecond, serveEndpoints } from "./harness.js";
import { startPeers } from "./peers.js";

const PAYMENTS = 2000;
const CLIENTS = 10;

async function postAll({ url, body, headers }) {
  const { origin, pathname: path } = new URL(url);
  const pool = new Pool(origin, { connections: CLIENTS });
  let left = PAYMENTS;
  const client = async () => {
    while (left-- > 0) {
      const answer = await pool.request({
        method: "POST",
        path,
        body,
        headers: { "Content-Type": "application/json", ...headers },
      });
      const text = await answer.body.text();
      if (answer.statusCode >= 300) throw new Error(`${url} answered ${answer.statusCode}: ${text}`);
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  await pool.close();
}

export async function posted(receiver) {
  const count = PAYMENTS * receiver.urls.length;
  const { sim } = await serveEndpoints(receiver.urls);
  const servers = [
    { name: "Hookladder", url: `${sim.url}/control/payments`, body: '{"amount":150000}', stop: sim.stop },
    ...(await startPeers(receiver.urls)),
  ];
  const rounds = servers.map(
    (server) => async () => perSecond(count, await receiver.timeArrivals(count, () => postAll(server))),
  );
  // The JVM needs more than the usual one round to warm up.
  await medians(1, ...rounds);
  const [value, ...peerRates] = await medians(5, ...rounds);
  await Promise.all(servers.map(({ stop }) => stop()));

  const row = { work: "2,000 payments posted singly, to five endpoints", unit: "/s", value, atLeast: 2 };
  if (peerRates.length === 0) return [{ ...row, baseline: ["no peer; set BENCH_PEERS"] }];
  return peerRates.map((rate, index) => ({ ...row, baseline: [servers[index + 1].name, rate] }));
}
