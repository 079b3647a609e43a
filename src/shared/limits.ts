import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "./time.ts";

/** Our own bounds. A gateway's are in its folder. */
export const LIMITS = {
  requestBytes: 1024 * 1024,
  jsonDepth: 50,
  jsonValues: 10_000,
  /** Stripe's twelve digits for rupiah. */
  amount: 999_999_999_999,
  labelLength: 64,
  batchSize: 100_000,
  pageSize: 1000,
  /** Of one subscription. A year has about 150. */
  shownEvents: 200,
  /** Enough for a stack trace or the top of an error page. */
  storedAnswerBytes: 16 * 1024,
  /** A page's first words may come after all of its styles. */
  readAnswerBytes: 512 * 1024,
  /** A page with a form may bring all of its scripts and data. */
  hookAnswerBytes: 8 * 1024 * 1024,
  answerHeaderBytes: 256 * 1024,
  /** What may wait for one slow reader of the stream. */
  streamBufferBytes: 1024 * 1024,
  fileBytes: 1024 * 1024,
  /** A HAR file holds a whole browsing session. */
  captureBytes: 16 * 1024 * 1024,
  yamlAliases: 1000,
  scenarioSteps: 10_000,
  scenarioRepeats: 1000,
  searchRuns: 100_000_000,
  seed: 2 ** 32 - 1,
  paymentsPerStep: 10_000,
  commandMs: 10 * MINUTE_MS,
  databaseConnectMs: 10 * SECOND_MS,
  requestHookMs: 30 * SECOND_MS,
  /** The end of what a process prints is all that is kept. */
  keptOutputBytes: 64 * 1024,
  refundsPerPayment: 100,
  /** Distinct URLs that payments have named for their own events. */
  recipients: 100,
  formDepth: 10,
  formFields: 2000,
  duplicateCopies: 100,
  clockSpeed: 1_000_000,
  durationMs: 3650 * DAY_MS,
  /** Keeps every due time within four-digit years. */
  lastInstantMs: Date.UTC(9000, 0, 1),
  ladderGaps: 50,
  concurrency: 1000,
  deadlineMs: 24 * HOUR_MS,
  shutdownGraceMs: 10 * SECOND_MS,
  nameLength: 64,
  urlLength: 2048,
  secretLength: 1024,
} as const;
