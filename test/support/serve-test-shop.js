import { listen } from "../../dist/shared/listen.js";
import { createTestShop } from "./test-shop.js";

console.log((await listen(createTestShop(process.argv[2]).fetch)).url);
