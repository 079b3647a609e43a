export class ProviderError extends Error {
  /** `code` is the provider's, or "unreachable". */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export function providerAt(baseUrl, apiKey) {
  async function call(path, { headers, ...init } = {}) {
    const response = await fetch(`${baseUrl}/v1${path}`, {
      ...init,
      headers: { Authorization: `Bearer ${apiKey}`, ...headers },
    }).catch((error) => {
      throw new ProviderError("unreachable", `${baseUrl} gave no answer: ${error.cause ?? error}`);
    });
    if (response.ok) return response.json();
    const { error } = await response.json().catch(() => ({}));
    throw new ProviderError(error?.code, `The provider answered ${response.status}: ${error?.message}`);
  }

  return {
    get: call,
    /** Sent again with the same `key`, it gives what it made the first time. */
    create: (path, key, body) =>
      call(path, {
        method: "POST",
        headers: { "Content-Type": "application/json", "Idempotency-Key": key },
        body: JSON.stringify(body),
      }),
  };
}
