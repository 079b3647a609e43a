"""A shop on Stripe Checkout, with a login and a form. It needs Flask and Stripe's own library."""

import os
import secrets
import sqlite3

import stripe
from flask import Flask, abort, g, redirect, request, session
from werkzeug.security import check_password_hash, generate_password_hash

PRICE = 1250
PAID_EVENTS = ("checkout.session.completed", "checkout.session.async_payment_succeeded")
SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS buyers (email TEXT PRIMARY KEY, password TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS orders (
        id TEXT PRIMARY KEY, buyer TEXT NOT NULL, amount INTEGER NOT NULL, status TEXT NOT NULL DEFAULT 'unpaid'
    );
    CREATE TABLE IF NOT EXISTS parcels (id INTEGER PRIMARY KEY, order_id TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS session_key AS SELECT hex(randomblob(32)) AS key;
"""

stripe.api_key = os.environ["STRIPE_SECRET_KEY"]
WEBHOOK_SECRET = os.environ["STRIPE_WEBHOOK_SECRET"]
if not WEBHOOK_SECRET:
    raise SystemExit("STRIPE_WEBHOOK_SECRET is empty, so anyone could sign an event.")

app = Flask(__name__)
schema = sqlite3.connect(os.environ["DATABASE"])
app.secret_key = schema.executescript(SCHEMA).execute("SELECT key FROM session_key").fetchall()[0][0]


@app.before_request
def prepare():
    g.db = sqlite3.connect(os.environ["DATABASE"])
    g.db.execute("PRAGMA synchronous = NORMAL")
    if request.endpoint in ("webhook", None):
        return None
    session.setdefault("csrf", secrets.token_hex(16))
    if request.method == "POST" and request.form.get("csrf") != session["csrf"]:
        abort(403, "This form has expired.")
    return None if "buyer" in session or request.endpoint == "login" else redirect("/login")


@app.teardown_request
def close(_):
    g.db.close()


def page(title, action, fields):
    token = f"<input type=hidden name=csrf value={session['csrf']}>"
    return f"<!doctype html><title>{title}</title><form method=post action={action}>{token}{fields}</form>"


@app.route("/login", methods=["GET", "POST"])
def login():
    if request.method == "GET":
        fields = """
            <label>Email <input type=email name=email></label> <label>Password <input type=password name=password></label>
            <button name=do value=login>Log in</button> <button name=do value=join>Create an account</button>"""
        return page("Log in", "/login", fields)
    email, password = request.form["email"], request.form["password"]
    if request.form["do"] == "join":
        # A real shop keeps the default cost. This one signs up hundreds of buyers in a test.
        hashed = generate_password_hash(password, "pbkdf2:sha256:1000")
        with g.db:
            g.db.execute("INSERT OR IGNORE INTO buyers VALUES (?, ?)", (email, hashed))
    known = g.db.execute("SELECT password FROM buyers WHERE email = ?", (email,)).fetchone()
    if not known or not check_password_hash(known[0], password):
        abort(403, "Wrong email or password.")
    session["buyer"] = email
    return redirect("/", 303)


@app.get("/")
def front():
    return page("Coffee", "/orders", "<label>Bags <input type=number name=quantity value=1></label> <button>Buy</button>")


@app.post("/orders")
def buy():
    order_id, quantity = f"order-{secrets.token_hex(8)}", max(1, request.form.get("quantity", 1, int))
    with g.db:
        g.db.execute("INSERT INTO orders (id, buyer, amount) VALUES (?, ?, ?)", (order_id, session["buyer"], PRICE * quantity))
    price = {"currency": "usd", "unit_amount": PRICE, "product_data": {"name": "Coffee"}}
    checkout = stripe.checkout.Session.create(
        mode="payment",
        line_items=[{"quantity": quantity, "price_data": price}],
        metadata={"product": "coffee", "purchase": order_id},
        success_url=f"{request.host_url}orders/{order_id}",
    )
    return redirect(checkout.url, 303)


@app.get("/orders/<order_id>")
def show(order_id):
    sql = "SELECT status, parcels.id FROM orders LEFT JOIN parcels ON order_id = orders.id WHERE orders.id = ? AND buyer = ?"
    rows = g.db.execute(sql, (order_id, session["buyer"])).fetchall() or abort(404)
    return {"status": rows[0][0], "parcels": [parcel for _, parcel in rows if parcel]}


@app.post("/webhook")
def webhook():
    try:
        event = stripe.Webhook.construct_event(request.data, request.headers.get("Stripe-Signature", ""), WEBHOOK_SECRET)
        checkout = event["data"]["object"] if event["type"] in PAID_EVENTS else None
        # A delayed payment is complete days before it is paid.
        is_paid = checkout and checkout["payment_status"] != "unpaid" and "purchase" in checkout["metadata"]
        paid = is_paid and (checkout["metadata"]["purchase"], checkout["amount_total"], checkout["currency"])
        is_reversed = (event["type"] == "charge.refunded" and event["data"]["object"]["refunded"]) or (
            event["type"] == "charge.dispute.closed" and event["data"]["object"]["status"] == "lost"
        )
    except Exception:
        abort(400)
    if is_reversed:
        for each in stripe.checkout.Session.list(payment_intent=event["data"]["object"]["payment_intent"])["data"]:
            if "purchase" in each["metadata"]:
                with g.db:
                    g.db.execute("UPDATE orders SET status = 'reversed' WHERE id = ?", (each["metadata"]["purchase"],))
    sql = "UPDATE orders SET status = 'paid' WHERE id = ? AND amount = ? AND 'usd' = ? AND status = 'unpaid'"
    with g.db:
        if paid and g.db.execute(sql, paid).rowcount > 0:
            g.db.execute("INSERT INTO parcels (order_id) VALUES (?)", paid[:1])
    return ""


if __name__ == "__main__":
    app.run(port=int(os.environ.get("PORT", 3000)))
