import { fileURLToPath } from "node:url";

const file = (name) => `"${fileURLToPath(new URL(name, import.meta.url))}"`;

export const gateway = "midtrans";
export const database = "mysql";

export const app = (databaseAddress, bug = "") => ({
  setup: `php ${file("setup.php")}`,
  start: `PHP_CLI_SERVER_WORKERS=4 php -S 127.0.0.1:$PORT ${file("index.php")}`,
  env: {
    BUG: bug,
    DATABASE_URL: "${HOOKLADDER_DATABASE}",
    FONNTE_TOKEN: "fonnte-example",
    MIDTRANS_SERVER_KEY: "${HOOKLADDER_SECRET}",
  },
  webhook: "/midtrans/notifikasi",
  database: databaseAddress,
  services: ["api.fonnte.com"],
  offline: true,
  new_order: [
    {
      submit: "/beli?ref=SARI",
      form: { sku: "PARANG", jumlah: "3", email: "${HOOKLADDER_EMAIL}", no_hp: "080000000000", kota: "Solo" },
    },
  ],
});

export const byHand = {
  probe: {
    sql: `SELECT (SELECT count(*) FROM pengiriman WHERE pesanan_id = p.id) AS effects, status AS state
          FROM pesanan p WHERE nomor = :external_id`,
  },
  invariant: {
    sql: `SELECT (SELECT sum(stok) FROM produk) + sold = 18000
            AND (SELECT sum(komisi) FROM reseller) = takings * 0.075
            AND (SELECT coalesce(sum(debit), 0) FROM jurnal) = takings
            AND (SELECT coalesce(sum(poin), 0) FROM member) = points
            AND (SELECT count(*) FROM kupon) = orders
          FROM (SELECT count(*) AS orders, coalesce(sum(jumlah), 0) AS sold, coalesce(sum(total), 0) AS takings,
                  coalesce(sum(total DIV 10000), 0) AS points
                FROM pesanan WHERE status = 'lunas') paid`,
  },
};

export const BUGS = {
  "no-row-lock": "The order is read with no lock, so copies that arrive together all fulfil it.",
  "commission-per-status": "Each new paid status, as a card's capture and its settlement, pays the reseller again.",
  "receipt-per-notification": "Each repeat of a paid notification sends the WhatsApp receipt again, and nothing else.",
  "pending-gives-coupon": "A pending payment already earns the reward coupon.",
  "short-payment-earns-points": "A payment of the wrong amount buys nothing, but earns the member points.",
  "failed-is-final": "An order that was denied or has expired ignores the payment that follows.",
  "myisam-journal": "The journal is a MyISAM table, so its entries outlive a rollback and the retry books them again.",
  "ddl-commits-early": "A CREATE TABLE commits in mid-fulfilment, so a kill or a cut after it leaves the rest undone.",
  "reconnect-and-go-on":
    "A statement that loses its connection is run again on a new one, without the writes before it.",
  "failed-receipt-reopens": "While WhatsApp is down a fulfilled order is reopened, so the retry fulfils it again.",
};

export const CAUGHT_BY_HAND = {
  "no-row-lock": "concurrent-duplicate",
  "commission-per-status": "capture-then-settlement",
  "pending-gives-coupon": "not-paid",
  "short-payment-earns-points": "wrong-amount",
  "failed-is-final": "retry-after-deny",
};
