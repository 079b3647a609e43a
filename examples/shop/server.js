import { createShop } from "./shop.js";

const { KASERA_BASE_URL, KASERA_API_KEY, KASERA_WEBHOOK_SECRET, PORT, DATABASE } = process.env;

const shop = createShop({
  baseUrl: KASERA_BASE_URL ?? "http://127.0.0.1:7733",
  apiKey: KASERA_API_KEY ?? "kp_test_example",
  webhookSecret: KASERA_WEBHOOK_SECRET ?? "whsec_example",
  database: DATABASE,
});

console.log(`The example shop is at ${await shop.listen({ host: "127.0.0.1", port: Number(PORT ?? 3000) })}`);
