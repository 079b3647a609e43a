// Plays the steps of one hook.

import { type HookStep, requestIn } from "../../../shared/config/steps.ts";
import { badInput, cannotRun, HookladderError } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { MASK } from "../../../shared/mask.ts";
import type { Tree } from "../../../shared/paths.ts";
import { isSuccess } from "../../../shared/status-codes.ts";
import { parseTarget } from "../../../shared/target.ts";
import { counted, excerpt } from "../../../shared/text.ts";
import { describeAnswer } from "../../verdict/reply.ts";
import type { HookResult } from "../shell.ts";
import type { Arrival, Browser, BrowserRequest } from "./browser.ts";
import { asVariables, formRequest, headersOf, plainRequest, type Values } from "./requests.ts";
import { findSaved } from "./saving.ts";

export interface StepsResult extends HookResult {
  saved: Values;
  /** What each step did, in words. */
  trail: string[];
  /** Every URL that a step ended at, or was sent on to. */
  urls: string[];
  /** Set when the last step is `sql`. */
  rows?: Tree[];
  /** Set when the last step is a request. */
  answer?: { status: number | null; wasRedirected: boolean };
}

export interface StepTools {
  browser: Browser;
  urlOf(address: string, variables: Record<string, string>): string;
  shell(command: string, variables: Record<string, string>): Promise<HookResult>;
  query(sql: string, values: Values): Promise<Tree[]>;
  onSave(saved: Values): void;
  /** Whether leaving the application shows that it worked, as going to a checkout page does. */
  mayRedirect: boolean;
  /** Whether the last step saves null for what it doesn't find. */
  mayFindNothing?: boolean;
}

/** For `submit`: the page that the step before ended on. */
export const THIS_PAGE = ".";

const FOR_DATA = "application/json, */*";
const FOR_PAGES = "text/html, */*";

const lineOf = ({ method, url }: BrowserRequest) => `${method} ${excerpt(parseTarget(url).path)}`;

/** A step that can't be played as it is written. */
const unplayable = (cause: string) => badInput(cause, "unplayable");

class Playing {
  readonly result: StepsResult = { output: "", saved: {}, trail: [], urls: [] };

  constructor(
    private readonly given: Values,
    private readonly tools: StepTools,
  ) {}

  get #values(): Values {
    return { ...this.given, ...this.result.saved };
  }

  /** Gives the reason when it ran and said no. */
  async play(step: HookStep, isLast: boolean): Promise<string | undefined> {
    const { result } = this;
    const urlsBefore = result.urls.length;
    result.rows = undefined;
    result.answer = undefined;
    const failure = await this.#perform(step);
    for (const [name, source] of Object.entries(failure ? {} : (step.save ?? {}))) {
      const found = findSaved(source, result.output, result.urls.slice(urlsBefore).reverse());
      if ("cause" in found && !(isLast && this.tools.mayFindNothing))
        throw unplayable(`can't save ${name}: ${found.cause}\n${result.trail.at(-1)}`);
      result.saved[name] = "value" in found ? found.value : null;
      if ("value" in found) this.tools.onSave({ [name]: found.value });
    }
    return failure;
  }

  #perform(step: HookStep): Promise<string | undefined> {
    if (step.run) return this.#run(step.run);
    if (step.sql) return this.#query(step.sql);
    return step.submit ? this.#submit(step.submit, step) : this.#request(step);
  }

  async #query(sql: string): Promise<undefined> {
    const { result } = this;
    result.rows = await this.tools.query(sql, this.#values);
    result.output = JSON.stringify(result.rows[0] ?? {});
    result.trail.push(`${excerpt(sql)} gave ${counted(result.rows.length, "row")}`);
  }

  async #run(command: string): Promise<string | undefined> {
    const { output, failure } = await this.tools.shell(command, asVariables(this.#values));
    this.result.output = output;
    this.result.trail.push(`${excerpt(command)} printed: ${excerpt(output, 300) || "nothing"}`);
    return failure && `${excerpt(command)}\n${failure}`;
  }

  async #request(step: HookStep): Promise<string | undefined> {
    const { method = "GET", address = "" } = requestIn(step.request) ?? {};
    const html = this.tools.browser.page?.html;
    // Rails' and Laravel's scripts repeat this tag in a header.
    const token = html?.includes("csrf-token") && (await import("./form.ts")).csrfTokenIn(html);
    const request = await plainRequest(method, this.#urlOf(address), step, this.#values);
    return this.#visit(request, step, { accept: FOR_DATA, ...(token && { "x-csrf-token": token }) });
  }

  async #submit(address: string, step: HookStep): Promise<string | undefined> {
    const { browser } = this.tools;
    if (address !== THIS_PAGE) {
      const before = browser.page;
      const opening = { method: "GET", url: this.#urlOf(address), headers: {}, body: "" };
      const failure = await this.#visit(opening, step, { accept: FOR_PAGES });
      if (failure) throw unplayable(failure);
      if (browser.page === before)
        throw unplayable(`it got no page of the application, and so no form.\n${this.result.trail.at(-1)}`);
    }
    if (!browser.page) throw unplayable("no step before it has ended on a page");
    const { url, html } = browser.page;
    const found = (await import("./form.ts")).submissionOf(html, url, step.button);
    if (typeof found === "string") {
      const advice = found === "has no form" ? ". If a script draws it, write the script's call as a `request`." : "";
      throw unplayable(`the page ${excerpt(parseTarget(url).path)} ${found}${advice}\n${this.result.trail.at(-1)}`);
    }
    return this.#visit(await formRequest(found, step, this.#values), step, { accept: FOR_PAGES });
  }

  #urlOf(address: string): string {
    return this.tools.urlOf(address, asVariables(this.#values));
  }

  async #visit(request: BrowserRequest, step: HookStep, usual: Record<string, string>): Promise<string | undefined> {
    const headers = { ...usual, ...request.headers, ...headersOf(step, this.#values) };
    const arrival = await this.tools.browser.visit({ ...request, headers });
    const { answer, hasLeft } = arrival;
    const told = describe(request, arrival);
    if (answer.truncated)
      throw unplayable(`${lineOf(request)}: the answer is over the limit of ${LIMITS.hookAnswerBytes} bytes`);
    this.result.output = answer.body?.trim() ?? "";
    const pathOf = ({ url }: BrowserRequest) => new URL(url).pathname.replace(/\/$/, "");
    this.result.answer = {
      status: answer.status,
      wasRedirected: hasLeft || pathOf(request) !== pathOf(arrival.request),
    };
    this.result.trail.push(told);
    this.result.urls.push(arrival.request.url, ...(answer.location ? [answer.location] : []));
    if (isSuccess(answer.status) || (hasLeft && this.tools.mayRedirect)) return undefined;
    const body = String(request.body);
    return body && !headers["content-type"]?.startsWith("multipart")
      ? `${told}\nIts body was ${excerpt(withoutPasswords(body), 400)}`
      : told;
  }
}

/** In a form or in JSON. */
const withoutPasswords = (text: string) =>
  text.replace(/((?:pass|secret|token|key)[\w%-]{0,40}(?:=|": ?"))(?:(?<==)[^&\s]*|(?:[^"\\]|\\.)*)/gi, `$1${MASK}`);

function describe(sent: BrowserRequest, { request, answer }: Arrival): string {
  const led = lineOf(request) === lineOf(sent) ? "" : ` led to ${lineOf(request)}, which`;
  return `${lineOf(sent)}${led} answered ${withoutPasswords(describeAnswer(answer))}`;
}

/** Only the last step's no is an answer. One before it means that the hook couldn't be run. */
export async function playSteps(
  role: string,
  steps: HookStep[],
  values: Values,
  tools: StepTools,
): Promise<StepsResult> {
  const playing = new Playing(values, tools);
  for (const [index, step] of steps.entries()) {
    const isLast = index === steps.length - 1;
    const earlier = playing.result.trail.map((line) => `\n  ${line}`).join("");
    const numbered = (cause: string) => `${role}, step ${index + 1}: ${cause}${earlier && `\nBefore it:${earlier}`}`;
    const failure = await playing.play(step, isLast).catch((error) => {
      if (!(error instanceof HookladderError) || error.code === "interrupted") throw error;
      throw cannotRun("command_failed", numbered(error.message));
    });
    if (failure && !isLast) throw cannotRun("command_failed", numbered(failure));
    if (failure) return { ...playing.result, failure: numbered(failure) };
  }
  return playing.result;
}
