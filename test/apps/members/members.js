import { randomUUID } from "node:crypto";
import { bug, PLANS } from "./config.js";
import { all, atomically, get, run } from "./db.js";

// An email isn't verified here, so it never opens an account that already exists.
export function join(email) {
  const [id, token] = [randomUUID(), randomUUID()];
  atomically(() => {
    run("INSERT INTO users (id, email) VALUES (?, ?)", id, email);
    run("INSERT INTO logins (token, user_id) VALUES (?, ?)", token, id);
  });
  return token;
}

export const userByToken = (token) =>
  get("SELECT users.* FROM users JOIN logins ON user_id = id WHERE token = ?", token);

function admits({ status, ending, user_id }) {
  if (bug("trial-locked-out")) return ["active", "past_due"].includes(status);
  if (bug("unpaid-let-in")) {
    return !["canceled", "incomplete", "incomplete_expired", "paused"].includes(status);
  }
  if (bug("notice-ends-access") && ending) return false;
  if (bug("failures-add-up")) {
    const sql = "SELECT count(*) AS n FROM stripe_events WHERE user_id = ? AND type = ?";
    if (get(sql, user_id, "invoice.payment_failed").n >= 4) return false;
  }
  // A member keeps access while Stripe is still retrying the card.
  return ["trialing", "active", "past_due"].includes(status);
}

export function profile(user) {
  const memberships = all("SELECT * FROM memberships WHERE user_id = ? ORDER BY started DESC", user.id);
  const current = memberships.find(admits);
  const { credits } = get(
    `SELECT coalesce(sum(credits), 0) AS credits FROM credit_grants
     WHERE user_id = ? AND invoice_id NOT IN (SELECT invoice_id FROM reversals)`,
    user.id,
  );
  return { access: Boolean(current), plan: PLANS[current?.price_id]?.name ?? null, effects: credits };
}
