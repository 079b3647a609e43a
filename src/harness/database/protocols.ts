// As much of each server's protocol as it takes to tell a statement from a login. Under TLS every exchange is a statement.

export interface Protocol {
  /** Whether the client's bytes come after its login. */
  isStatement(sent: Buffer): boolean;
  /** Whether the server gives no answer to them. */
  isUnanswered(sent: Buffer): boolean;
}

const TLS_APPLICATION_DATA = 0x17;
const isEncrypted = (sent: Buffer) => sent[0] === TLS_APPLICATION_DATA && sent[1] === 3 && sent[2] === 3;

const MYSQL = { quit: 0x01, closeStatement: 0x19, headerBytes: 4 };

export const PROTOCOLS: Record<"postgres" | "mysql", Protocol> = {
  postgres: {
    // Query, Parse and Bind.
    isStatement: (sent) => /[QPB]/.test(sent.toString("latin1", 0, 1)) || isEncrypted(sent),
    // Terminate.
    isUnanswered: (sent) => sent.toString("latin1", 0, 1) === "X" && sent.length === 5,
  },
  mysql: {
    // A command's first packet is number 0, and a login goes on from the server's greeting.
    isStatement: (sent) => sent[3] === 0 || isEncrypted(sent),
    isUnanswered(sent) {
      for (let at = 0; at < sent.length; at += MYSQL.headerBytes + sent.readUIntLE(at, 3)) {
        const command = sent[at + MYSQL.headerBytes];
        if (sent[at + 3] !== 0 || (command !== MYSQL.quit && command !== MYSQL.closeStatement)) return false;
      }
      return true;
    },
  },
};

const KEYWORD =
  /(?:SELECT|INSERT|UPDATE|DELETE|REPLACE|BEGIN|START|COMMIT|ROLLBACK|SAVEPOINT|RELEASE|SET|WITH|CALL)\b[\t\n\r -~]*/i;

/** The start of the statement, without its values. Undefined for one that was prepared before. */
export function wordsOf(sent: Buffer): string | undefined {
  const [text] = KEYWORD.exec(sent.toString("latin1", 0, 4000)) ?? [];
  return text?.replace(/'[^']*(?:'|$)|\b\d+\b/g, "?").replace(/\s+/g, " ");
}

/** The same for every run of one statement, such as a worker's poll. */
export const fingerprintOf = (sent: Buffer) =>
  wordsOf(sent) ??
  sent
    .toString("latin1", 0, 200)
    .replace(/[^a-z]+/gi, "")
    .slice(0, 1) + sent.length;
