// Points midtrans-client at the simulator in HOOKLADDER_URL. It has no setting for its host.
//   node --require hookladder/preload/midtrans server.js
const Module = require("node:module");

const base = process.env.HOOKLADDER_URL?.replace(/\/+$/, "");
if (!base) throw new Error("HOOKLADDER_URL isn't set, so midtrans-client would call the real Midtrans.");

const PATHS = { CORE: "", SNAP: "/snap/v1", IRIS: "/iris/api/v1" };
const load = Module._load;

// Every copy of the SDK is caught as it loads, wherever it is installed.
Module._load = function (request, ...rest) {
  const loaded = load.call(this, request, ...rest);
  if (/apiConfig(?:\.js)?$/.test(request) && loaded?.CORE_SANDBOX_BASE_URL) {
    for (const [api, path] of Object.entries(PATHS))
      for (const stage of ["SANDBOX", "PRODUCTION"]) loaded[`${api}_${stage}_BASE_URL`] = base + path;
  }
  return loaded;
};
