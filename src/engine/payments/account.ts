import { badInput } from "../../shared/errors.ts";
import type { Tree } from "../../shared/paths.ts";
import type { Context } from "../context.ts";

/** The merchant's account at the gateway. Changes are kept in memory, so a restart goes back to the config. */
export class Account {
  state: Tree;

  constructor(private readonly context: Context) {
    this.state = { ...context.settings.gateway.account?.configured };
  }

  read(): Tree {
    const { account, title } = this.context.settings.gateway;
    if (!account) throw badInput(`The simulator has no account states for ${title}.`, "not_simulated");
    return this.state;
  }

  change(changes: Tree): Tree {
    return this.#replace({ ...this.read(), ...changes });
  }

  restore(): Tree {
    return this.#replace({ ...this.context.settings.gateway.account?.configured });
  }

  #replace(state: Tree): Tree {
    this.state = state;
    this.context.notices.emit("change");
    return state;
  }
}
