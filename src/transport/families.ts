/** Node gives up on an address after 250 ms. On a busy machine that drops the one where the handler listens. */
const PATIENCE_MS = { local: 60_000, other: 2000 };

/** Socket options that try a name's IPv4 and IPv6 addresses in turn. A loopback address refuses at once or never. */
export const bothFamilies = (hostname: string) => ({
  autoSelectFamily: true,
  autoSelectFamilyAttemptTimeout: /(?:^|\.)localhost$/.test(hostname) ? PATIENCE_MS.local : PATIENCE_MS.other,
});
