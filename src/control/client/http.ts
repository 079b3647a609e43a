export interface HttpRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: string | undefined;
  signal: AbortSignal | undefined;
}

/** Makes one request, hands over the answer's text as it comes, and resolves with its status at the end. */
export type Transport = (request: HttpRequest, onText: (text: string) => void) => Promise<number>;
