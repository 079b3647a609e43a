// Every step and expectation of a scenario, in rounds that can be repeated. `n` keeps each round's names apart.

const delivered = { status: "delivered", attempts: 1, received: 1, answer: 200, delivered_after: "0s", signatures: 1 };

export const ROUNDS = {
  "pay, expect": (n) => [
    { pay: { as: n, set: { "data.merchant_ref": n } } },
    { expect: { payment: n, count: 1, refunded: 0, ...delivered } },
  ],
  "pay with count": (n) => [{ pay: { count: 10, as: n } }],
  "effects, state": (n) => [{ pay: { as: n } }, { expect: { payment: n, effects: 1 } }],
  "before, after": (n) => [
    { pay: { as: `${n}a` } },
    { pay: { as: `${n}b` } },
    { expect: { payment: `${n}a`, before: { payment: `${n}b`, endpoint: "shop" } } },
    { expect: { payment: `${n}b`, after: { payment: `${n}a`, endpoint: "shop" } } },
  ],
  "create, settle, cancel": (n) => [{ create: {} }, "settle", { create: { as: n } }, { cancel: n }],
  "fault, next, advance, drain, speed": () => [
    { fault: { endpoint: "shop", kind: "refuse" } },
    "pay",
    "next",
    { clear_fault: "shop" },
    { advance: "1m" },
    "drain",
    { speed: 0 },
  ],
  "disable, enable, ping": () => [{ disable: "shop" }, "pay", { enable: "shop" }, { ping: "shop" }],
  resend: (n) => [{ pay: { as: n } }, { resend: { payment: n } }, { resend: { payment: n, new_id: true } }],
  "rotate, update, receiver": (n) => [
    { rotate: "shop" },
    { update: { endpoint: "shop", name: n } },
    { receiver: { endpoint: "shop", secret: "current" } },
    "pay",
  ],
  "add, give_url, remove": (n) => [{ add: { name: n, url: "later" } }, { give_url: n }, "pay", { remove: n }],
  reset: () => ["pay", "reset"],
  "api_fault, account, next_refund": () => [
    { api_fault: { kind: "status", status: 429 } },
    "clear_api_fault",
    { account: { suspended: false } },
    { next_refund: "refused" },
  ],
  "replay, exec, check": () => [{ replay: "capture.txt" }, { exec: "true" }, { check: "true" }],
  "heal, reconcile": () => ["pay", "heal", "reconcile"],
};

/** These need an application that `test` starts. */
export const APPLICATION_ROUND = () => [
  "kill",
  "start",
  "stop",
  "restart",
  "break",
  "repair",
  { fault: { kind: "crash", when: "answered" } },
  "pay",
  "start",
];
