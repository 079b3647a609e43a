export type { Client } from "./control/client/client.ts";
export { type ConnectOptions, connect } from "./control/client/connect.ts";
export type {
  DeliveryFilter,
  DeliveryQuery,
  EndpointChanges,
  NewEndpoint,
  NewFault,
  NewPayment,
  NewSubscription,
} from "./control/requests.ts";
export type {
  Attempt,
  ClockReading,
  Delivery,
  DeliveryDetail,
  Endpoint,
  Fault,
  GatewayFacts,
  Page,
  Payment,
  PaymentReceipt,
  Refund,
  Subscription,
  SubscriptionDetail,
  Summary,
} from "./control/responses.ts";
export { type SignOptions, sign } from "./gateways/sign.ts";
export type { AuditResult } from "./harness/audit/result.ts";
export { type VerifyOptions, verify } from "./harness/capture/library.ts";
export type { VerifyResult } from "./harness/capture/verify.ts";
export type { ExploreResult } from "./harness/explore/result.ts";
export {
  type AuditOptions,
  audit,
  type ExploreOptions,
  explore,
  type RunOptions,
  run,
  type TestOptions,
  test,
} from "./harness/library.ts";
export type { TestResult } from "./harness/project/result.ts";
export type { RunResult } from "./harness/scenario/result.ts";
export type { SimulatorOptions } from "./shared/config/options.ts";
export { HookladderError } from "./shared/errors.ts";
export { type FetchHandler, type Listener, listen } from "./shared/listen.ts";
export type { DeliveryStatus, Mode } from "./shared/vocabulary.ts";
export { createSimulator, type Simulator } from "./simulator.ts";
