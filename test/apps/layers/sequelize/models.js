import { Sequelize, DataTypes as T } from "sequelize";

export const db = new Sequelize(process.env.DATABASE_URL, {
  logging: false,
  pool: { max: 12, acquire: 10_000 },
  define: { underscored: true, freezeTableName: true },
});

const uuid = () => ({ type: T.UUID, defaultValue: T.UUIDV4, primaryKey: true });
const count = () => ({ type: T.INTEGER, allowNull: false, defaultValue: 0 });
const due = () => ({ type: T.DATE, allowNull: false, defaultValue: T.NOW });
const to = (model, type = T.UUID) => ({ type, allowNull: false, references: { model } });

function table(name, columns, options) {
  const [schema, tableName] = name.split(".");
  return db.define(tableName, columns, { schema, ...options });
}

export const Customer = table("accounts.customers", {
  id: uuid(),
  email: { type: T.TEXT, allowNull: false, unique: true },
  beans: count(),
});
export const Login = table("accounts.logins", { token: uuid(), customerId: to(Customer), lastSeenAt: due() });

export const Coffee = table("store.coffees", { sku: T.TEXT, name: T.TEXT, priceCents: count(), bags: count() });
export const Cart = table("store.carts", {
  id: uuid(),
  customerId: to(Customer),
  lines: T.JSONB,
  totalCents: count(),
  currency: { type: T.TEXT, defaultValue: "eur" },
  checkoutId: T.TEXT,
  lastStripeEvent: T.TEXT,
});
export const Order = table("store.orders", {
  id: uuid(),
  number: { type: T.INTEGER, autoIncrement: true },
  cartId: to(Cart),
  customerId: to(Customer),
  totalCents: count(),
  payment: T.JSONB,
});
export const OrderLine = table(
  "store.order_lines",
  { orderId: to(Order), coffeeId: to(Coffee, T.INTEGER), quantity: count() },
  { timestamps: false },
);

export const StripeEvent = table("billing.stripe_events", {
  id: { type: T.TEXT, primaryKey: true },
  type: T.TEXT,
  payload: T.JSON,
  attempts: count(),
  runAt: due(),
  outcome: T.TEXT,
});
export const Takings = table(
  "billing.daily_takings",
  { day: { type: T.DATEONLY, primaryKey: true }, cents: T.BIGINT },
  { timestamps: false },
);

export const Mail = table("ops.mail_queue", { message: T.JSONB, attempts: count(), runAt: due() });
export const Audit = table(
  "ops.audit_trail",
  { subject: T.TEXT, action: T.TEXT, detail: T.JSONB },
  { updatedAt: false },
);
export const Hit = table("ops.request_log", { route: T.TEXT, status: T.SMALLINT, ms: T.REAL }, { updatedAt: false });
Hit.removeAttribute("id");
