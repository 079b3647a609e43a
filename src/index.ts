export type {
  DeliveryFilter,
  DeliveryQuery,
  EndpointChanges,
  NewEndpoint,
  NewFault,
  NewPayment,
} from "./api/requests.ts";
export type {
  Attempt,
  ClockReading,
  Delivery,
  DeliveryDetail,
  Endpoint,
  Fault,
  Page,
  Payment,
  PaymentReceipt,
  Summary,
} from "./api/responses.ts";
export type { DeliveryStatus } from "./api/statuses.ts";
export { type AuditOptions, audit } from "./audit/audit.ts";
export type { AuditResult } from "./audit/check.ts";
export type { Client } from "./client/client.ts";
export { type ConnectOptions, connect } from "./client/connect.ts";
export type { SimulatorOptions } from "./config/options.ts";
export { HookladderError } from "./errors.ts";
export { type FetchHandler, type Listener, listen } from "./listen.ts";
export type { Mode } from "./provider/rules.ts";
export { createSimulator, type Simulator } from "./simulator.ts";
