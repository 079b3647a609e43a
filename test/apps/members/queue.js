const tails = new Map();

// One member's work runs in turn, so a slow answer from Stripe can't overwrite a fresher one.
// The site is a single process, which is why memory is enough.
export async function inTurn(userId, work) {
  const mine = (tails.get(userId) ?? Promise.resolve()).then(work, work);
  tails.set(userId, mine);
  try {
    return await mine;
  } finally {
    if (tails.get(userId) === mine) tails.delete(userId);
  }
}
