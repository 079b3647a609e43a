import { createHash } from "node:crypto";
import type { ComponentChildren } from "preact";
import { render } from "preact-render-to-string";
import type { Checkout, CheckoutState } from "../../gateways/checkout.ts";
import { amountText, type Gateway } from "../../gateways/gateway.ts";
import { zonedTime } from "../../shared/time.ts";
import { STYLE } from "./style.ts";

type Known = CheckoutState & { checkout: Checkout | undefined; isOpen: boolean };

export const PAGE_POLICY = `default-src 'none'; style-src 'sha256-${createHash("sha256").update(STYLE).digest("base64")}'; base-uri 'none'; frame-ancestors 'none'`;

function PayForm({ checkout, gateway, isOpen: _, ...state }: Known & { gateway: Gateway }) {
  return (
    <form method="post">
      {checkout && <checkout.Fields {...state} />}

      <p class="actions">
        <button type="submit" name="outcome" value="succeeded">
          Pay
        </button>
        {checkout?.later?.(state.payment) && (
          <button type="submit" name="outcome" value="later">
            Pay later
          </button>
        )}
        <button type="submit" name="outcome" value="failed" formNoValidate>
          Fail
        </button>
        <button type="submit" name="outcome" value="expired" formNoValidate>
          Expire
        </button>
      </p>
      {gateway.model.atExpiry?.(state.payment) !== "stays" && (
        <p>
          <small>Expires at {zonedTime(state.payment.expiresAt, gateway.timeZone)}, simulated time.</small>
        </p>
      )}
    </form>
  );
}

function Payment({ gateway, ...state }: Known & { gateway: Gateway }) {
  const { checkout, payment, isOpen } = state;
  const { amount, currency, externalId, publicId, mode, status } = payment;
  const back = checkout?.returnUrl(payment) ?? checkout?.backUrl?.(payment);
  return (
    <>
      <h1>{amountText(gateway, amount, currency)}</h1>

      <p>
        <small>
          {externalId ?? publicId}, {mode} mode
        </small>
      </p>

      {checkout && <checkout.Summary payment={payment} />}
      {status === "pending" && payment.details.isWaiting && <h2>This payment is waiting for its money.</h2>}
      {status !== "pending" && (
        <h2>
          This payment has {status === "canceled" ? "been canceled" : status}.{isOpen && " You can try again."}
        </h2>
      )}
      {isOpen && <PayForm gateway={gateway} {...state} />}
      {status !== "pending" && back && <a href={back}>Back to the shop</a>}
    </>
  );
}

export const checkoutOf = (
  gateway: Gateway,
  checkout: Checkout | undefined,
  { payment, ...state }: Partial<CheckoutState>,
  isOpen: boolean,
) => payment && <Payment gateway={gateway} checkout={checkout} payment={payment} isOpen={isOpen} {...state} />;

/** `missing` names what the page is about, for when there are no contents. */
export function renderPage(title: string, missing: string, contents: ComponentChildren): string {
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`Simulated ${title} · Hookladder`}</title>
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
      </head>
      <body>
        <header>
          <strong>Hookladder simulator.</strong> No real money moves.
        </header>
        <main>{contents ?? <p>There is no such {missing}. The simulator may have been reset.</p>}</main>
      </body>
    </html>
  );
  return `<!doctype html>${render(page)}`;
}
