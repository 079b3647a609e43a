// How much is tried. These are counts, so that a slow machine tries as much as a quick one.

import type { RunSettings } from "../app/settings.ts";

const USUAL = { bursts: 6, kills: 3, schedules: 0, histories: 14 };
const THOROUGH = { bursts: 40, kills: 60, schedules: 200, histories: 400 };

export const depthOf = ({ isThorough }: RunSettings) => (isThorough ? THOROUGH : USUAL);
