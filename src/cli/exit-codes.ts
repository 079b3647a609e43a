export const EXIT = { fine: 0, checkFailed: 1, badInput: 2, couldNotRun: 3 } as const;
