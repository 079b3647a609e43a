import { Coffee, db } from "./models.js";

for (const schema of ["accounts", "store", "billing", "ops"]) await db.createSchema(schema);
for (const model of Object.values(db.models)) await model.sync();
await Coffee.bulkCreate([
  { sku: "gayo", name: "Aceh Gayo, 250 g", priceCents: 1250, bags: 9000 },
  { sku: "huila", name: "Huila, 250 g", priceCents: 1400, bags: 9000 },
  { sku: "decaf", name: "Decaf, 250 g", priceCents: 1100, bags: 9000 },
]);
await db.close();
