import * as z from "zod";
import { invalidField } from "../../../../shared/errors.ts";
import * as field from "../../../../shared/input/fields.ts";
import { derivedHex } from "../../../ids.ts";
import { newStem } from "../../billing/books.ts";
import { first } from "../../billing/reader.ts";
import { promotionCodeView } from "../../billing/views/catalog.ts";
import { listing, matches, nothing, retrieving } from "../lists.ts";
import { currency, flag, id, merged, metadata, params, text, time, whole } from "../params.ts";
import { route } from "../route.ts";
import { edit, remove } from "./editing.ts";

const positive = whole(z.int().min(1).max(99_999_999));
const shortCode = () => derivedHex(newStem()).slice(0, 8).toUpperCase();

const newCoupon = params({
  id,
  name: text,
  amount_off: positive,
  percent_off: field.orText(Number, z.number().gt(0).max(100)),
  currency,
  duration: z.enum(["once", "repeating", "forever"]),
  duration_in_months: whole(z.int().min(1).max(1200)),
  max_redemptions: positive,
  redeem_by: time,
  metadata,
});

const newCode = params({
  coupon: id,
  promotion: params({ type: z.literal("coupon"), coupon: id }, "coupon"),
  code: z.string().regex(/^[\w-]{1,500}$/, "may have only letters, digits and dashes"),
  active: flag,
  customer: id,
  expires_at: time,
  max_redemptions: positive,
  metadata,
});

export const coupons = [
  route("POST /coupons", newCoupon, (books, { id = shortCode(), duration = "once", metadata, ...given }) => {
    if (books.find("coupon", id)?.deleted === undefined && books.find("coupon", id))
      throw invalidField("id", "Coupon already exists.", "resource_already_exists");
    if (!given.amount_off === !given.percent_off)
      throw invalidField("percent_off", "is required, or else amount_off, but not both");
    if (given.amount_off && !given.currency) throw invalidField("currency", "is required with amount_off");
    if ((duration === "repeating") !== Boolean(given.duration_in_months))
      throw invalidField("duration_in_months", "goes with the duration repeating, which needs it");
    const blank = { name: null, amount_off: null, percent_off: null, currency: null, duration_in_months: null };
    const unused = { max_redemptions: null, redeem_by: null, times_redeemed: 0 };
    return books.announce(
      books.add("coupon", { id, duration, ...blank, ...unused, ...given, metadata: merged({}, metadata) }),
    );
  }),
  route("POST /coupons/:id", params({ name: text, metadata }), (books, given, call) =>
    edit(books, books.get("coupon", call.id), given),
  ),
  route("DELETE /coupons/:id", nothing, (books, _, call) => remove(books, books.get("coupon", call.id))),
  retrieving("coupon", "coupons"),
  listing("coupon", "coupons", {}, () => ({})),

  route(
    "POST /promotion_codes",
    newCode,
    (books, { promotion, coupon = promotion?.coupon, code = shortCode(), metadata, ...given }) => {
      if (coupon === undefined) throw invalidField("promotion", "is required");
      books.get("coupon", coupon, promotion ? "promotion.coupon" : "coupon");
      if (given.customer) books.get("customer", given.customer, "customer");
      const clashes = first(
        books.all("promotion_code", { lookup: code.toLowerCase() }),
        1,
        ({ active, customer }) => active && (customer === null || customer === (given.customer ?? customer)),
      );
      if (clashes.length > 0)
        throw invalidField("code", "is that of an active promotion code", "resource_already_exists");
      const blank = { active: true, customer: null, expires_at: null, max_redemptions: null, times_redeemed: 0 };
      return books.announce(
        books.add("promotion_code", { coupon, code, ...blank, ...given, metadata: merged({}, metadata) }),
      );
    },
  ),
  route("POST /promotion_codes/:id", params({ active: flag, metadata }), (books, given, call) =>
    edit(books, books.get("promotion_code", call.id), given),
  ),
  retrieving("promotion_code", "promotion_codes"),
  listing(
    "promotion_code",
    "promotion_codes",
    { active: flag, code: id, coupon: id, customer: id },
    ({ code, customer, coupon, active }, books) => ({
      lookup: code?.toLowerCase(),
      customer,
      fits: (each) => matches(each, { coupon }) && matches(promotionCodeView(books, each), { active }),
    }),
  ),
];
