import { render } from "preact";
import { App } from "./app.tsx";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/ladder.css";

render(<App />, document.body.appendChild(document.createElement("div")));
