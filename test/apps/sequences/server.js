// A shop for Kasera Pay that is sound, unless BUG names one of the bugs in bugs.js.
import { createServer } from "node:http";
import { bringUp, takeDown } from "./database.js";
import { shutDown, startUp } from "./lifecycle.js";
import { createOrder, describeOrder } from "./orders.js";
import { booksBalance } from "./warehouse.js";
import { receive } from "./webhook.js";

function route({ method, url, headers }, body) {
  if (method === "GET" && url.startsWith("/orders/")) return [200, describeOrder(url.slice("/orders/".length))];
  switch (`${method} ${url}`) {
    case "POST /webhook":
      return [receive(headers, body)];
    case "POST /orders":
      return [200, createOrder()];
    case "GET /books":
      return [booksBalance() ? 200 : 500];
    case "POST /database/down":
      takeDown();
      return [200];
    case "POST /database/up":
      bringUp();
      return [200];
    default:
      return [404];
  }
}

startUp();
process.on("SIGTERM", shutDown);

createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const [status, answer = {}] = route(request, Buffer.concat(chunks));
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(answer));
  });
}).listen(Number(process.env.PORT), "127.0.0.1");
