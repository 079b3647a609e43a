// Preloaded into a measured process, which then says on descriptor 3 how many kilobytes it held at most.
process.on("exit", () => require("node:fs").writeSync(3, String(process.resourceUsage().maxRSS)));
