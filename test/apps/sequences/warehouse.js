import { bug } from "./bugs.js";
import { change, OPENING_STOCK, one } from "./database.js";

export function reserve(orderId) {
  if (change("INSERT OR IGNORE INTO reservations VALUES (?)", orderId)) change("UPDATE totals SET shelf = shelf - 1");
}

const dropReservation = (orderId) => change("DELETE FROM reservations WHERE order_id = ?", orderId);

export function release(orderId) {
  if (dropReservation(orderId)) change("UPDATE totals SET shelf = shelf + 1");
}

function dispatch({ id, amount }) {
  change("INSERT INTO shipments VALUES (?, ?)", id, amount);
  change("UPDATE totals SET revenue = revenue + ?", amount);
}

export function ship(order) {
  if (!dropReservation(order.id)) change("UPDATE totals SET shelf = shelf - 1");
  dispatch(order);
}

/** A lapsed order gave its item back, so it has to get another. */
export function shipLate(order) {
  change("INSERT OR IGNORE INTO backorders VALUES (?)", order.id);
  reserve(order.id);
  dispatch(order);
  if (!bug("late-payment-keeps-reservation")) dropReservation(order.id);
  if (!bug("backorder-stays-open")) change("DELETE FROM backorders WHERE order_id = ?", order.id);
}

/** Every item is on the shelf, held for an open order or shipped, and the revenue is what was shipped. */
export function booksBalance() {
  const { shelf, revenue } = one("SELECT * FROM totals");
  const { held } = one("SELECT count(*) held FROM reservations JOIN orders ON id = order_id WHERE state = 'pending'");
  const { shipped, sold } = one("SELECT count(*) shipped, total(amount) sold FROM shipments");
  return shelf + held + shipped === OPENING_STOCK && revenue === sold;
}
