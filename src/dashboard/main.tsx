import { render } from "preact";
import { App } from "./app.tsx";
import { keepFocus } from "./parts/focus.ts";
import { ignoreSecondClicks } from "./parts/running.ts";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/ladder.css";
import "./styles/subscriptions.css";
import "./styles/report.css";

keepFocus();
ignoreSecondClicks();
render(<App />, document.body.appendChild(document.createElement("div")));
