export const STYLE = `
:root { color-scheme: light dark; font: 16px/1.45 system-ui, sans-serif; }
* { box-sizing: border-box; }
body { margin: 0; overflow-wrap: anywhere; }
header { padding: .6rem 1rem; text-align: center; background: #ffd84d; color: #221a00; }
main { max-width: 30rem; margin: 0 auto; padding: 1.5rem 1rem; }
h1 { margin: 0; font-size: 2rem; }
p { margin: .4rem 0; }
small { opacity: .75; }
table { width: 100%; margin: 1rem 0; border-collapse: collapse; }
td { padding: .4rem 0; border-top: 1px solid #8886; vertical-align: top; }
td + td { padding-left: 1rem; text-align: right; white-space: nowrap; }
fieldset { min-width: 0; margin: 1rem 0; padding: .4rem 1rem; border: 1px solid #8888; border-radius: 8px; }
label { display: block; padding: .45rem 0; }
section { margin: 1.5rem 0; padding-top: .5rem; border-top: 1px solid #8886; }
input, select, button { font: inherit; }
input:not([type=radio]), select { display: block; width: 100%; margin-top: .2rem; padding: .55rem; }
button { flex: 1; padding: .7rem; cursor: pointer; }
button[value=succeeded] { flex-basis: 100%; border: 0; border-radius: 6px; background: #1d5c46; color: #fff; font-weight: 600; }
.actions { display: flex; flex-wrap: wrap; gap: .6rem; }
.error { color: light-dark(#b3261e, #ffb4ab); }
`;
