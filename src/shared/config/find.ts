import { existsSync } from "node:fs";
import { CONFIG_NAMES } from "../vocabulary.ts";

/** The config file of the working folder, if it has one. */
export const findConfigFile = () => CONFIG_NAMES.find((name) => existsSync(name));
