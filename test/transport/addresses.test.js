// Pure functions only: nothing here opens a connection.
import { expect, test } from "vitest";
import { checkUrl } from "../../src/engine/endpoints/rules.ts";
import { parseTarget, withScheme } from "../../src/shared/target.ts";
import { allowedAddresses } from "../../src/transport/lookup.ts";

test.each(["169.254.1.1", "0xa9fe0101", "[fe80::1]", "[::ffff:169.254.1.1]"])("%s is always refused", (host) => {
  expect(() => checkUrl(`http://${host}/`, false)).toThrow("link-local");
});

test.each(["10.0.0.1", "192.168.1.1", "127.0.0.1", "[::1]", "[fd00::1]", "app.localhost"])(
  "%s isn't public",
  (host) => {
    expect(() => checkUrl(`https://${host}/`, false)).not.toThrow();
    expect(() => checkUrl(`https://${host}/`, true)).toThrow("not a public address");
  },
);

test("what a name resolves to is filtered by the same rules", () => {
  const [linkLocal, inside] = [{ address: "169.254.1.1" }, { address: "10.0.0.1" }];
  expect(allowedAddresses([linkLocal, inside], false)).toEqual([inside]);
  expect(allowedAddresses([linkLocal], false)).toBeInstanceOf(Error);
  expect(allowedAddresses([inside], true)).toBeInstanceOf(Error);
});

test.each(["3000", "ftp://localhost/", "http:/localhost", "/webhook", "localhost:99999", ""])(
  "%j is not a URL",
  (typed) => {
    expect(() => parseTarget(withScheme(typed))).toThrow(/not a URL|must start with/);
  },
);
