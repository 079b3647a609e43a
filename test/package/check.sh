#!/usr/bin/env bash
# Installs the packed tarball into an empty project outside the checkout, and uses it as a new user would.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT

(cd "$root" && npm pack --silent --pack-destination "$project")
cd "$project"
echo '{"private": true, "type": "module"}' >package.json
npm install --no-audit --no-fund ./hookladder-*.tgz

npx hookladder demo | grep 'attempt 7 of 7'
npx hookladder run builtin:all --strict --junit junit.xml | tail -2

npx hookladder run builtin:handler --strict --gateway standard | tail -2

npx hookladder run builtin:handler --strict --gateway stripe | tail -2
HOOKLADDER_URL=http://127.0.0.1:1 node --require hookladder/preload/midtrans -e 0

cp "$root/test/package/consumer.ts" .
"$root/node_modules/.bin/tsc" --strict --module nodenext --target es2023 --typeRoots "$root/node_modules/@types" --types node consumer.ts
node consumer.js
